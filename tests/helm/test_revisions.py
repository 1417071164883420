import pytest

from tests.support import manifests

RELEASE = "a: {{ .Release.IsInstall }} {{ .Release.IsUpgrade }} {{ .Release.Revision }}"
READING = {
    "template": {"templates/a.yaml": RELEASE},
    "tpl": {"templates/a.yaml": "{{ tpl .Values.v . }}", "values.yaml": f"v: '{RELEASE}'"},
    "subchart": {
        "charts/s/Chart.yaml": "{apiVersion: v2, name: s, version: 1.0.0}",
        "charts/s/templates/a.yaml": RELEASE,
    },
    "joined names": {
        "templates/a.yaml": 'a:{{ range list "Is Install" "Is Upgrade" "Rev ision" }} '
        '{{ index $ (print "Rel" "ease") (nospace .) }}{{ end }}'
    },
}


@pytest.mark.parametrize("files", READING.values(), ids=READING)
def test_an_upgrade_is_rendered_as_an_upgrade(renders, files):
    chart = renders(files)
    assert chart.text() == "a: true false 1\n"
    assert chart.text(previous=()) == "a: false true 2\n"
    assert chart.text(previous=(), revision=7) == "a: false true 7\n"


def test_a_chart_that_cannot_tell_costs_no_render_for_its_upgrade(renders):
    chart = renders({"templates/a.yaml": "a: {{ .Release.Name }}", "templates/NOTES.txt": "hello"})
    assert chart.render(previous=manifests("kind: A"), revision=3) == chart.render()
    assert chart.helm_runs == 1


def test_lookup_sees_what_the_previous_release_left(renders):
    template = """
        {{- $secret := lookup "v1" "Secret" .Release.Namespace "s" }}
        password: {{ dig "data" "password" "new" $secret }}
        owner: {{ dig "metadata" "annotations" "meta.helm.sh/release-name" "nobody" $secret }}
        maps: [{{ range (lookup "v1" "ConfigMap" "default" "").items }}{{ .metadata.name }}{{ end }}]
        serves: [{{ .Capabilities.APIVersions.Has "example.com/v1" }}, {{ .Capabilities.APIVersions.Has "policy/v1beta1" }}]
    """
    previous = """
        {apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: b}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/hook: pre-install}}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: never, annotations: {helm.sh/hook: test}}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: gone
          annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}
        ---
        {apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: removed}}
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: ws.example.com}
        spec: {group: example.com, names: {plural: ws, kind: W}, versions: [{name: v1, served: true}]}
    """
    chart = renders({"templates/a.yaml": template})
    assert chart.text() == "password: new\nowner: nobody\nmaps: []\nserves: [false, false]\n"
    upgraded = chart.text(previous=manifests(previous))
    assert upgraded == "password: Yg==\nowner: r\nmaps: [kept]\nserves: [true, false]\n"
