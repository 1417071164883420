import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from harness.plan import schema_locations
from harness.system import downloads
from tests.custom_resources import crd, widget

PATTERN = "{{.Group}}/{{ .ResourceKind }}_{{.ResourceAPIVersion}}.json"
SPEC = {"type": "object", "properties": {"size": {"type": "integer"}}}
CRD = json.dumps(crd(SPEC))
SCHEMA = json.dumps({"type": "object", "properties": {"spec": SPEC | {"additionalProperties": False}}})
BAD = json.dumps(widget("{size: big, typo: 1}"))
FAULTS = [("schema/type", "error"), ("schema/unknown-field", "error")]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A web server on loopback, with `files` by path and the `asked` paths and credentials."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.path, self.headers["Authorization"]))
            body = server.files.get(self.path.partition("?")[0], 404)
            self.send_response(body if isinstance(body, int) else 200)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else str(body).encode())

        def log_message(self, *_):
            pass

    (cache := tmp_path / "downloads").mkdir()
    monkeypatch.setattr(downloads, "writable_cache_folder", lambda _: cache)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        server.age = lambda: [os.utime(file, (0, 0)) for file in cache.iterdir()]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def faults(report):
    return sorted((each["rule"], each["severity"]) for each in report["findings"])


def validated(workspace, *arguments, text=BAD):
    workspace.write("w.yaml", text)
    return workspace.report("validate", "w.yaml", *arguments)


def test_crds_at_a_url_are_served_cached_and_refreshed(workspace, site):
    site.files["/crds.yaml"] = CRD
    served = (
        "{{ if .Capabilities.APIVersions.Has `example.com/v1/Widget` }}\n"
        + BAD.replace("}}", "} }")
        + "\n{{ end }}"
    )
    workspace.chart("c", {"templates/w.yaml": served})
    workspace.write("harness.yaml", f"crds: [{site.url}/crds.yaml]")
    assert faults(workspace.report("check")) == faults(workspace.report("check")) == FAULTS
    assert len(site.asked) == 1
    site.age()
    site.files["/crds.yaml"] = 503
    assert faults(workspace.report("check", "--offline")) == FAULTS
    assert len(site.asked) == 1
    assert "an older copy is used" in workspace.run("check")[1]
    site.age()
    site.files["/crds.yaml"] = CRD.replace("integer", "string")
    assert faults(workspace.report("check")) == FAULTS[1:]


@pytest.mark.parametrize(
    ("answer", "flags", "cause"),
    [
        (404, [], "no such file"),
        (500, [], "answers 500"),
        ("a: 1", [], "holds no CustomResourceDefinition"),
        (CRD, ["--offline"], "--offline is set"),
    ],
    ids=["404", "500", "no CRD", "offline"],
)
def test_crds_that_cannot_be_had_stop_the_run_and_show_no_secret(workspace, site, answer, flags, cause):
    site.files["/c.yaml"] = answer
    url = site.url.replace("//", "//me:s3cret@") + "/c.yaml?token=s3cret"
    workspace.write("harness.yaml", f"clusters:\n  a:\n    crds:\n      - {url}\n")
    workspace.write("w.yaml", BAD)
    status, text = workspace.run("validate", "w.yaml", *flags)
    assert (status, "harness.yaml:4" in text, cause in text, "s3cret" in text) == (2, True, True, False)
    assert site.asked == ([] if flags else [("/c.yaml?token=s3cret", "Basic bWU6czNjcmV0")])


def test_a_url_pattern_is_asked_only_for_custom_kinds_with_no_crd(workspace, site):
    site.files["/example.com/widget_v1.json"] = SCHEMA
    others = ["example.com/v1 Gadget", "policy/v1beta1 PodDisruptionBudget", "example.com/v1 ../../Up"]
    documents = [f"{{apiVersion: {a}, kind: {k}, metadata: {{name: a}}}}" for a, k in map(str.split, others)]
    arguments = "--crds", f"{site.url}/{PATTERN}"
    offline = validated(workspace, *arguments, "--offline")
    assert (faults(offline), site.asked, "--offline" in offline["notes"][0]) == ([], [], True)
    report = validated(workspace, *arguments, text="\n---\n".join([BAD, *documents]))
    assert faults(report) == [("api/not-served", "error"), *FAULTS]
    assert [path for path, _ in site.asked] == ["/example.com/widget_v1.json", "/example.com/gadget_v1.json"]
    assert faults(validated(workspace, *arguments, "--offline")) == FAULTS
    own = json.dumps(crd({"x-kubernetes-preserve-unknown-fields": True}))
    assert faults(validated(workspace, *arguments, text=f"{own}\n---\n{BAD}")) == []


def test_a_result_is_not_cached_beyond_its_downloaded_schema(workspace, site, monkeypatch):
    workspace.chart("c", {"templates/w.yaml": BAD.replace("}}", "} }")})
    workspace.write("harness.yaml", f"crds: ['{site.url}/{PATTERN}']")
    assert workspace.report("check")["summary"]["unchecked"] == 1
    site.files["/example.com/widget_v1.json"] = SCHEMA
    site.age()
    monkeypatch.setattr(schema_locations, "today", lambda: downloads.today() + 1)
    assert faults(workspace.report("check")) == FAULTS


@pytest.mark.parametrize(
    ("file", "entry"),
    [
        ("example.com/widget_v1.json", "s"),
        ("widget_v1.json", "s/"),
        ("widget-example-v1.json", "s"),
        ("v1.34.0-standalone-strict/widget-example-v1.json", "s"),
        ("master-standalone/widget-example-v1.json", "s"),
        ("x/v1/widget.json", "s/x/{{.ResourceAPIVersion}}/{{.ResourceKind}}.json"),
    ],
)
def test_local_schemas_in_each_layout(workspace, file, entry):
    workspace.write(f"s/{file}", "\ufeff" + SCHEMA)
    arguments = "--crds", entry, "--kube-version=1.34"
    assert faults(validated(workspace, *arguments)) == FAULTS
    good = validated(workspace, *arguments, text=json.dumps(widget("{size: 1}")))
    assert (faults(good), good["summary"]["unchecked"]) == ([], 0)


def test_a_crd_that_is_named_like_a_schema_stays_a_crd(workspace):
    workspace.write("s/widgets_v1.json", CRD)
    assert faults(validated(workspace, "--crds=s")) == FAULTS


def test_an_edited_schema_is_a_change_for_the_cache_and_for_git(workspace):
    workspace.chart("c", {"templates/w.yaml": BAD.replace("}}", "} }")})
    workspace.write("s/example.com/widget_v1.json", SCHEMA)
    workspace.write("harness.yaml", f"crds: ['s/{PATTERN}']")
    assert faults(workspace.report("check")) == FAULTS
    workspace.commit()
    workspace.edit("s/example.com/widget_v1.json", "integer", "string")
    assert faults(workspace.report("check", "--changed-since=HEAD")) == FAULTS[1:]


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": ["integer", "null"]}, "null", "a"),
        ({"type": ["string", "integer"]}, "1", "true"),
        ({"oneOf": [{"type": "string"}, {"type": "integer"}]}, "a", "[]"),
        ({"const": 1}, "1", "2"),
        ({"type": "integer", "exclusiveMinimum": 1}, "2", "1"),
        (SPEC, "{other: {a: 1}}", "{size: a}"),
        ({"additionalProperties": SPEC | {"additionalProperties": False}}, "{a: {size: 1}}", "{a: {b: 1}}"),
        ({"items": SPEC | {"additionalProperties": False}}, "[{size: 1}]", "[{b: 1}]"),
        (SPEC | {"additionalProperties": False, "patternProperties": {"x": {}}}, "{x: 1}", "{size: a}"),
        (SPEC | {"additionalProperties": False, "x-kubernetes-preserve-unknown-fields": True}, "{x: 1}", "1"),
        ({"$ref": "#/$defs/tree"}, "{size: 1, next: {next: {}}}", "{size: a}"),
        ({"type": "object", "properties": {"a": {"$ref": "other.json"}}}, "{a: {b: 1}}", "1"),
        ({"type": "integer", "x-kubernetes-validations": [{"rule": "self > 1"}]}, "2", "1"),
    ],
)
def test_a_json_schema_keeps_its_meaning(workspace, schema, good, bad):
    tree = {"type": "object", "properties": {**SPEC["properties"], "next": {"$ref": "#/$defs/tree"}}}
    workspace.write("s/widget_v1.json", json.dumps({"properties": {"spec": schema}, "$defs": {"tree": tree}}))
    assert faults(validated(workspace, "--crds=s", text=json.dumps(widget(good)))) == []
    assert validated(workspace, "--crds=s", text=json.dumps(widget(bad)))["summary"]["errors"] == 1


@pytest.mark.parametrize(
    ("entry", "content", "message"),
    [
        ("s/{{.Kind}}.json", SCHEMA, "unknown field '.Kind'"),
        ("t/{{.ResourceKind}}.json", SCHEMA, "t: no such folder"),
        ("s", "{\n,", "s/widget_v1.json:2: not a JSON Schema"),
        ("s", "[]", "must be an object"),
        ("s", '{"not":' * 5000 + "{}" + "}" * 5000, "nested too deeply"),
    ],
    ids=["field", "folder", "syntax", "list", "deep"],
)
def test_a_bad_schema_location_gets_one_message(workspace, entry, content, message):
    workspace.write("s/widget_v1.json", content)
    workspace.write("w.yaml", BAD)
    status, text = workspace.run("validate", "w.yaml", "--crds", entry)
    assert (status, message in text) == (2, True), text


def test_the_note_gives_a_line_that_works_and_names_no_built_in_kind(workspace, site):
    removed = "{apiVersion: networking.k8s.io/v1beta1, kind: Ingress, metadata: {name: a}}"
    workspace.write("w.yaml", removed)
    assert "No schema" not in workspace.run("validate", "w.yaml")[1]
    workspace.write("w.yaml", f"{removed}\n---\n{BAD}")
    lines = workspace.run("validate", "w.yaml")[1].splitlines()
    assert "No schema for example.com/v1 Widget." in lines
    (line,) = [line.strip() for line in lines if "crds:" in line]
    local = line[: line.index("https://")] + f"{site.url}/" + line[line.index("{{") :]
    Path("harness.yaml").write_text(local)
    site.files["/example.com/widget_v1.json"] = SCHEMA
    assert faults(workspace.report("validate", "w.yaml"))[1:] == FAULTS


OPERATOR = {
    "Chart.yaml": "apiVersion: v2\nname: operator\nversion: 1.2.0\nkubeVersion: <1.31.0-0",
    "templates/crd.yaml": "{{ if .Values.crds }}\n" + CRD.replace("}}", "} }") + "\n{{ end }}",
}


@pytest.mark.parametrize(
    "entry",
    [
        "{chart: mirror/operator, set: {crds: true}}",
        "{chart: operator, repo: 'SITE', version: ^1, values: [on.yaml]}",
        "{chart: 'oci://HOST/charts/operator', version: 1.2.0, set: {crds: true}}",
        "'oci://HOST/plain:1.0.0'",
        "'SITE/plain-1.0.0.tgz'",
    ],
)
def test_crds_from_a_chart(workspace, site, entry):
    workspace.chart("mirror/operator", OPERATOR)
    workspace.chart(
        "mirror/plain", {"Chart.yaml": "apiVersion: v2\nname: plain\nversion: 1.0.0", "crds/a.json": CRD}
    )
    workspace.chart("c", {"templates/w.yaml": BAD.replace("}}", "} }")})
    workspace.write("on.yaml", "crds: true")
    entry = entry.replace("SITE", site.url).replace("HOST", site.url.removeprefix("http://"))
    workspace.write("harness.yaml", f"mirror: mirror\ncharts: {{c: }}\ncrds: [{entry}]")
    assert (
        faults(workspace.report("check", "--offline")) == faults(validated(workspace, "--offline")) == FAULTS
    )


def test_crds_from_a_downloaded_archive(workspace, site):
    workspace.chart(
        "plain", {"Chart.yaml": "apiVersion: v2\nname: plain\nversion: 1.0.0", "crds/a.json": CRD}
    )
    site.files["/plain-1.0.0.tgz"] = Path(shutil.make_archive("a", "gztar", ".", "plain")).read_bytes()
    assert faults(validated(workspace, "--crds", f"{site.url}/plain-1.0.0.tgz")) == FAULTS


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{chart: operator}", "installs no CRD"),
        ("{chart: nowhere}", "there is no chart at nowhere"),
        ("{version: 1.0.0}", "chart"),
        ("{chart: a, repo: 'SITE'}", "--offline forbids"),
    ],
)
def test_a_chart_that_gives_no_crds_stops_the_run(workspace, site, entry, message):
    workspace.chart("operator", OPERATOR)
    workspace.write("harness.yaml", f"crds:\n  - {entry.replace('SITE', site.url)}")
    status, text = workspace.run("check", "--offline")
    assert (status, "harness.yaml:2" in text, message in text, site.asked) == (2, True, True, []), text


@pytest.mark.parametrize(("installs", "expected"), [("true", 1), ("false", 0)])
def test_a_crd_that_another_release_installs_counts(workspace, site, tmp_path, installs, expected):
    workspace.chart("../mirror/operator", OPERATOR | {"Chart.yaml": OPERATOR["Chart.yaml"].split("kube")[0]})
    user = {
        "Chart.yaml": "apiVersion: v2\nname: user\nversion: 1.2.0",
        "templates/w.yaml": "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nspec:\n  size: {{ .Values.size }}",
    }
    workspace.chart("../mirror/user", user)
    for name in ("operator", "user"):
        workspace.write(
            f"{name}.yaml",
            f"""
            apiVersion: argoproj.io/v1alpha1
            kind: Application
            metadata: {{name: {name}}}
            spec:
              destination: {{namespace: a}}
              source:
                repoURL: {site.url}
                chart: {name}
                targetRevision: 1.2.0
                helm: {{valuesObject: {{crds: {installs}, size: big}}}}
            """,
        )
    report = workspace.report("check", "--offline", "--mirror", str(tmp_path / "mirror"))
    found = [severity for rule, severity in faults(report) if rule.startswith("schema/")]
    assert (found, report["summary"]["unchecked"]) == (["warning"] * expected, int(not expected))
    workspace.commit()
    workspace.edit("user.yaml", "namespace: a", "namespace: b")
    shutil.rmtree(tmp_path / "mirror/operator")
    status, text = workspace.run("diff", "--base=HEAD", "--mirror", str(tmp_path / "mirror"))
    assert (status, site.asked) == (0, []), text
