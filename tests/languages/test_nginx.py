"""Each server block is also given to the real nginx, where that is installed."""

import shutil
import subprocess

import pytest

from harness.languages.nginx import nginx_fault

FAULTY = {
    "server {\n  client_max_body_size 4m\n}": (2, 'not terminated by ";"'),
    "server {\n  index a\n  root /b\n}": (2, 'not terminated by ";"'),
    "server {\n  root /a\n  location / {}\n}": (2, 'not terminated by ";"'),
    "server {\n  root ;\n}": (2, "invalid number of arguments"),
    "server {\n  gzip true;\n}": (2, 'must be "on" or "off"'),
    "server {\n  root /a;\n  proxy_pass http://127.0.0.1;\n}": (3, "not allowed here"),
    "server {\n  root /a;;\n}": (2, 'unexpected ";"'),
    "server {\n  root /a;\n": (2, 'expecting "}"'),
    "server {\n}\n}": (3, 'unexpected "}"'),
    "server {\n  location / {\n    proxy_pas http://127.0.0.1;\n  }\n}": (3, 'did you mean "proxy_pass"'),
}
SOUND = [
    "server {\n  location / {\n    try_files ${uri} =404; # }\n  }\n}",
    'server {\n  if ($host = "a") {\n    return 200 "{;}";\n  }\n}',
    "map $host $a {\n  default b;\n  root c;\n}",
    "server {\n  try_files\n    index\n    =404;\n}",
    "log_format a '$host'\n'$uri';",
]


@pytest.mark.parametrize(("text", "expected"), FAULTY.items())
def test_a_fault_is_found_at_its_line(text, expected):
    line, cause = nginx_fault(text)
    assert (line, expected[1] in cause) == (expected[0], True), cause


@pytest.mark.parametrize(
    "text",
    [
        *SOUND,
        "location / { proxy_pass http://a; }",
        "proxy_pass http://a;",
        "server { http2 on; brotli on; }",
        "upstream a { server b; keepalive 8 local; }",
        "location / { content_by_lua_block { a = [[}]] } }",
    ],
)
def test_a_file_that_is_sound_in_some_block_has_no_fault(text):
    assert nginx_fault(text) is None


def test_the_main_file_is_in_no_block():
    assert "not allowed here" in nginx_fault("server {}", is_main=True).cause


@pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")
def test_nginx_agrees(tmp_path):
    paths = "".join(f"{kind}_temp_path t;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))

    def refuses(text):
        (tmp_path / "n.conf").write_text(f"pid p; events {{}} http {{ access_log off; {paths}\n{text}\n}}")
        command = ["nginx", "-t", "-e", "stderr", "-p", tmp_path, "-c", "n.conf"]
        return b"syntax is ok" not in subprocess.run(command, capture_output=True).stderr

    assert [text for text in (*FAULTY, *SOUND) if refuses(text)] == list(FAULTY)


def test_no_included_file_is_read(tmp_path):
    (tmp_path / "broken.conf").write_text("}")
    assert nginx_fault(f"include {tmp_path}/broken.conf; include /missing;") is None


def test_deep_nesting_is_left_alone():
    assert nginx_fault("a {" * 5000) is None
