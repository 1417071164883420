import pytest

from harness.model import HarnessError
from harness.plan.config import load_config

CONFIG = "kube-versions:\n  - 1.30\nclusters:\n  née: &plain\n    features: [a]\n  other: *plain\n"


def loaded(tmp_path, data):
    (tmp_path / "harness.yaml").write_bytes(data)
    return load_config(tmp_path / "harness.yaml").document.data


@pytest.mark.parametrize(
    "data",
    [
        CONFIG.replace("\n", "\r\n").encode(),
        CONFIG.encode("utf-8-sig"),
        CONFIG.replace("\n", "\r\n").encode("utf-16"),
        f"# a note\n---\n---\n{CONFIG}---\n# the end".encode(),
        b'{"kube-versions": [1.30], "clusters": {"n\\u00e9e": {"features": ["a"]}, "other": {"features": ["a"]}}}',
    ],
    ids=["crlf", "bom", "powershell", "empty documents", "json"],
)
def test_a_config_as_people_save_it(tmp_path, data):
    plain = {"features": ["a"]}
    assert loaded(tmp_path, data) == {"kube-versions": ["1.30"], "clusters": {"née": plain, "other": plain}}


@pytest.mark.parametrize(
    ("data", "line", "cause"),
    [
        (b"clusters:\n\ta: {}", 2, "a tab can't indent YAML"),
        (b"```yaml\nsnapshots: a\n```", 1, "can't start with '`'"),
        ("clusters:\n  a:\xa0{}".encode(), 1, "line 2 has a no-break space"),
        (CONFIG.encode("cp1252"), 4, "save it as UTF-8"),
    ],
)
def test_what_can_t_be_read_names_its_cause(tmp_path, data, line, cause):
    with pytest.raises(HarnessError, match=cause) as raised:
        loaded(tmp_path, data)
    assert raised.value.line == line
