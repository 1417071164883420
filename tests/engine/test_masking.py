import pytest

from harness.gocompat.yaml import load
from harness.kube.manifests import split_documents

LIVELY = """
    {{- $password := randAlphaNum 1 }}
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: lively}
    data:
      url: db://user:{{ $password }}@host
      piped: {{ 3 | randNumeric | quote }}
      coin: "{{ index (list "x" "y") (randInt 0 2) }}"
      day: built {{ now | date "2006-01-02" }} here
      seconds: "{{ now.Unix -}} "
      id: {{ uuidv4 }}
      hash: {{ htpasswd "user" "x" }}
      given: {{ tpl .Values.given . }}
      order: {{ keys .Values.map | join "," }}/{{ join "," (values .Values.map) }}
      version: v{{ .Chart.Version }}
      checksum: {{ print .Chart.Version (.Files.Get "a.txt") | sha256sum }}
      text: the time is now, {{ "and randAlpha is (a word" }}
      block: {{ quote .Values.block }}
      receivers: {{ toJson .Values.receivers | quote }}
      empty: {{ .Values.nothing }}
    ---
    apiVersion: v1
    kind: Secret
    metadata: {name: lively-{{ randAlpha 5 | lower }} }
    data: {password: {{ $password | b64enc }} }
    """
VALUES = "receivers: {a: null, b: [{c: null}], d: 1.5}\ngiven: 'a-{{ randAlpha 20 }}'\nmap: {a: 1, b: 2, c: 3, d: 4, e: 5, f: 6}\nblock: |\n  no newline"
SUBCHART = {
    "templates/c.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .Chart.Name }}-{{ .Chart.Version }}'}}"
}


def stored_object(workspace, name):
    return load(list(split_documents(workspace.snapshots()[name]))[1][1])["object"]


def test_the_bytes_are_the_same_across_helms_versions_zones_and_line_ends(workspace, helm3, monkeypatch):
    def write(version):
        needs = f"dependencies: [{{name: sub, version: {version}, alias: db}}]"
        chart = f"apiVersion: v2\nname: web\nversion: {version}\n{needs}\n"
        workspace.chart(
            "web", {"Chart.yaml": chart, "values.yaml": VALUES, "templates/a.yaml": LIVELY, "a.txt": "a\nb\n"}
        )
        workspace.chart(
            "web/charts/sub", SUBCHART | {"Chart.yaml": f"apiVersion: v2\nname: sub\nversion: {version}\n"}
        )

    write("1.0.0")
    workspace.update("--snapshots=snapshots")
    first = workspace.snapshots()
    data = stored_object(workspace, "web/configmap.lively.yaml")["data"]
    assert len(data.pop("checksum")) == 64
    assert data == {
        "url": "db://user:<varies>@host",
        "piped": "<varies>",
        "coin": "<varies>",
        "day": "built <varies> here",
        "seconds": "<varies>",
        "id": "<varies>",
        "hash": "user:<varies>",
        "block": "no newline\n",
        "receivers": '{"b":[{"c":null}],"d":1.5}',
        "given": "a-<varies>",
        "order": "a,b,c,d,e,f/1,2,3,4,5,6",
        "version": "v0.0.0-pinned",
        "text": "the time is now, and randAlpha is (a word",
    }
    assert stored_object(workspace, "web/secret.lively-_varies_.yaml")["data"] == {"password": "<varies>"}
    assert "web/configmap.db-0.0.0-pinned.yaml" in first

    write("2.1.0+build")
    for file in (workspace.folder / "web").rglob("*.*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("HELM", str(helm3))
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    workspace.update("--snapshots=snapshots", "--no-cache")
    assert workspace.snapshots() == first
    assert workspace.findings("--snapshots=snapshots", family="snapshot/") == []


def test_a_certificate_is_masked_and_the_text_around_it_is_not(workspace):
    template = """
        {{- $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: tls}
        data:
          bundle: {{ $ca.Cert | b64enc }}
          pem: {{ $ca.Cert | quote }}
        """
    workspace.chart("web", {"templates/a.yaml": template})
    workspace.update("--snapshots=snapshots")
    assert stored_object(workspace, "web/configmap.tls.yaml")["data"] == {
        "bundle": "<varies>",
        "pem": "-----BEGIN CERTIFICATE-----\n<varies>\n-----END CERTIFICATE-----\n",
    }


@pytest.mark.parametrize(
    "guard", ['ne (randAlpha 20) (repeat 20 "a")', 'semverCompare ">=1.0.0" .Chart.Version']
)
def test_a_chart_that_refuses_the_steady_copy_is_stored_as_it_really_renders(workspace, guard):
    template = f"""
        {{{{ if not ({guard}) }}}}{{{{ fail "no" }}}}{{{{ end }}}}
        apiVersion: v1
        kind: ConfigMap
        metadata: {{name: c}}
        data: {{a: "x-{{{{ randAlpha 20 }}}}"}}
        """
    workspace.chart("web", {"templates/a.yaml": template})
    workspace.update("--snapshots=snapshots")
    assert stored_object(workspace, "web/configmap.c.yaml")["data"] == {"a": "x-<varies>"}


@pytest.mark.parametrize("question", ["", '{{ $_ := lookup "v1" "Secret" "default" "x" }}'])
@pytest.mark.parametrize("serialiser", ["toYaml", "toJson"])
def test_a_checksum_of_the_whole_context_is_stable(workspace, question, serialiser):
    template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  sum: x{{ %s $ | sha256sum }}\n"
    workspace.chart("web", {"templates/a.yaml": template % serialiser + question, "values.yaml": "a: 1"})
    workspace.write(
        "harness.yaml", "charts: {web: {}}\nsnapshots: snapshots\nkube-versions: ['1.33', '1.34']\n"
    )
    workspace.update()
    assert workspace.findings("--no-cache", "--kube-version=1.34") == []
    workspace.edit("web/values.yaml", "1", "2")
    assert [found["rule"] for found in workspace.findings("--kube-version=1.34")] == ["snapshot/changed"]
