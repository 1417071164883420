import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.engine.failures import render_findings

DRAFT_7 = "http://json-schema.org/draft-07/schema#"


@pytest.fixture
def server():
    """Serves an integer's schema at /size.json, and lists what it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            self.send_response(200 if self.path == "/size.json" else 404)
            self.end_headers()
            self.wfile.write(b'{"type": "integer"}')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.asked, served.url = [], f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def chart(schema, values="size: 1", folder=""):
    return {f"{folder}values.schema.json": json.dumps(schema), f"{folder}values.yaml": values}


def test_offline_fetches_nothing_and_refuses_nothing_that_the_whole_schema_accepts(renders, server, tmp_path):
    remote = {"$ref": f"{server.url}/size.json"}
    (tmp_path / "local.json").write_text(json.dumps(remote))
    properties = {
        "plain": remote,
        "relative": {"$id": f"{server.url}/own.json", "allOf": [{"$ref": "size.json"}]},
        "through a file": {"$ref": (tmp_path / "local.json").as_uri()},
        "default": remote,
        "one": {"oneOf": [{"$ref": "#/definitions/size"}, {"type": "string"}]},
        "negated": {"not": remote},
        "conditional": {"if": remote, "then": False},
        "siblings": remote | {"type": "string"},
    }
    schema = {"$schema": DRAFT_7, "definitions": {"size": remote}, "properties": properties}
    files = chart(schema, "{plain: 1, relative: 1, one: a, negated: a, conditional: a, siblings: 1}")
    files |= chart({"properties": {"size": remote}}, folder="charts/s/")
    files["charts/s/Chart.yaml"] = "{apiVersion: v2, name: s, version: 1.0.0}"
    offline = renders(files, offline=True)
    result = offline.render()
    assert result.failure is None
    assert not any("schema" in message.text for message in offline.renderer.lint(offline.request()))
    assert server.asked == []
    assert {note.partition(" ")[0] for note in result.notes} == {
        "c/values.schema.json",
        "c/charts/s/values.schema.json",
    }
    assert all("unchecked" in note for note in result.notes)
    online = renders(files).render()
    assert (online.failure, online.notes, set(server.asked)) == (None, (), {"/size.json"})


def test_offline_still_enforces_the_rest(renders, server):
    properties = {"size": {"$ref": f"{server.url}/size.json"}, "name": {"not": {"$ref": "#/$defs/number"}}}
    schema = {"properties": properties, "$defs": {"number": {"type": "integer"}}}
    [finding] = render_findings(renders(chart(schema, "name: 1"), offline=True).render())
    assert (finding.rule, "name" in finding.message) == ("render/values-refused", True)


def test_what_needs_no_download_is_left_alone(renders, server):
    schema = {
        "$schema": DRAFT_7,
        "$id": f"{server.url}/own.json",
        "definitions": {"text": {"type": "string"}},
        "properties": {"size": {"$ref": f"{server.url}/own.json#/definitions/text"}},
        "examples": [{"$ref": f"{server.url}/size.json"}],
    }
    result = renders(chart(schema), offline=True).render()
    assert (result.notes, server.asked) == ((), [])
    assert "want string" in result.failure.message


def test_a_failed_download_does_not_blame_the_values(renders, server):
    [finding] = render_findings(renders(chart({"$ref": f"{server.url}/gone.json"})).render())
    assert (finding.rule, finding.file) == ("render/missing-dependency", "c/values.schema.json")
    assert "gone.json" in finding.message


@pytest.mark.parametrize("schema", [{"$ref": "no-such-file.json"}, {"type": 3}])
def test_a_broken_schema_fails_offline_too_and_does_not_blame_the_values(renders, schema):
    [finding] = render_findings(renders(chart(schema), offline=True).render())
    assert (finding.rule, finding.file) == ("render/failed", "c/values.schema.json")
