"""A shared render is the render that each cluster would get by itself."""

import pytest

from harness.model.values import SetArgument, Values

MINOR = "{{ .Capabilities.KubeVersion.Minor }}"
HIDDEN = '(index . (print "Capa" "bilities"))'
SUBCHART = {"charts/s/Chart.yaml": "{apiVersion: v2, name: s, version: 1.0.0}"}


def template(text, **values):
    defaults = "".join(f"{key}: '{value}'\n" for key, value in values.items())
    return {"templates/a.yaml": f"a: {text}", "values.yaml": defaults}


ASKING = {
    "field": template(MINOR),
    "comparison": template('{{ semverCompare ">=1.30-0" $.Capabilities.KubeVersion.GitVersion }}'),
    "api": template('{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}'),
    "computed api": template("{{ .Capabilities.APIVersions.Has .Values.api }}", api="policy/v1beta1"),
    "tpl": template("{{ tpl .Values.v . }}", v=MINOR),
    "piped context": template('{{ . | tpl (default "" .Values.v) }}', v=MINOR),
    "file": template("{{ tpl .Values.v . }}", v='{{ tpl (.Files.Get "f") . }}') | {"f": MINOR},
    "joined name": template(f"{{{{ {HIDDEN}.KubeVersion.Minor }}}}"),
    "joined name in tpl": template("{{ tpl .Values.v . }}", v=f"{{{{ {HIDDEN}.KubeVersion.Minor }}}}"),
    "dig": template('{{ (dig (print "Capa" "bilities") "" (merge dict .)).KubeVersion.Minor }}'),
    "printed": template(f"{{{{ print {HIDDEN} | substr 0 10 | quote }}}} # {{{{ print {HIDDEN} }}}}"),
    "checksum": template("{{ toYaml . | sha256sum }}"),
    "serialised in tpl": template('{{ contains "v1.34.0" (tpl .Values.v .) }}', v="{{- toYaml . }}"),
    "search": template('{{ contains "v1.34.0" (toJson $) }}'),
    "subchart": SUBCHART | {"charts/s/templates/x/y/a.yaml": f"a: {{{{ {HIDDEN}.KubeVersion.Minor }}}}"},
    "notes": {
        "templates/NOTES.txt": f'{{{{ if eq {HIDDEN}.KubeVersion.Minor "34" }}}}{{{{ fail "new" }}}}{{{{ end }}}}'
    },
    "lookup in tpl": template(
        '{{ tpl (print "{{ look" .Values.v) . }}',
        v='up "flowcontrol.apiserver.k8s.io/v1" "FlowSchema" "" "" | len }}',
    ),
    "lookup of a kind that is new": template(
        '{{ lookup "flowcontrol.apiserver.k8s.io/v1" "FlowSchema" "" "a" | len }}'
    ),
    "lookup of a kind that is gone": template(
        '{{ lookup "policy/v1beta1" "PodSecurityPolicy" "" "" | len }}'
    ),
    "kubeVersion": template("1")
    | {"Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0, kubeVersion: <1.30}"},
}


@pytest.mark.parametrize("files", ASKING.values(), ids=ASKING)
def test_clusters_that_a_chart_can_tell_apart_get_their_own_render(renders, files):
    shared, unshared = renders(files), renders(files, share=False)
    old, new = unshared.text("1.24"), unshared.text("1.34")
    assert old != new
    if files is ASKING["checksum"] or files is ASKING["printed"]:  # Helm lists the APIs in a random order.
        assert shared.text("1.24") != shared.text("1.34")
    else:
        assert (shared.text("1.24"), shared.text("1.34")) == (old, new)


SILENT = {
    "nothing": template("{{ .Values.capabilities }} # DNS lookup of .Capabilities", capabilities="x"),
    "comment": template("1 {{/* it's .Capabilities */}}"),
    "same answers": template(
        '{{ and (.Capabilities.APIVersions.Has "apps/v1") (semverCompare ">1.20" .Capabilities.KubeVersion.Version) }}'
    ),
    "lookup": template('{{ lookup "v1" "Secret" .Release.Namespace "a" | len }}'),
    "serialiser in tpl": template(
        "{{ tpl .Values.v . }}", v="{{ with .Values.w }}{{- toYaml . }}{{ end }}", w="x"
    ),
    "presence": template(f"{{{{ if {HIDDEN} }}}}present{{{{ end }}}}"),
    "serialisers": template(
        "[{{ toJson .Values.no }}, {{ .Values.no | toString | quote }}, {{ toYaml .Values }}]", v=1
    ),
    "tpl": template("{{ tpl .Values.v . }}", v="{{ .Release.Name }} lookup {{ toJson .Values.w }}", w="x"),
    "subchart's kubeVersion": {
        "charts/s/Chart.yaml": "{apiVersion: v2, name: s, version: 1.0.0, kubeVersion: <1.30}",
        "charts/s/templates/a.yaml": 'a: {{ (deepCopy $).Release.Name }}{{ $.Capabilities.APIVersions.Has "v1" }}',
    },
}


@pytest.mark.parametrize("files", SILENT.values(), ids=SILENT)
def test_clusters_that_give_the_same_answers_share_one_run_of_helm(renders, files):
    shared, unshared = renders(files), renders(files, share=False)
    for version in ("1.24", "1.34"):
        assert shared.render(version).outputs == unshared.render(version).outputs != ()
    assert (shared.helm_runs, unshared.helm_runs) == (1, 2)


@pytest.mark.parametrize(
    "mistake",
    [
        '{{ with .Values.v }}{{ .Capabilities.APIVersions.Has "v1" }}{{ end }}',
        "{{ with .Release }}{{ .Capabilities.KubeVersion.Minor }}{{ end }}",
        '{{ and .Capabilities.APIVersions.Has "v1" }}',
        "{{ .Capabilities.KubeVersion.Minr }}",
        "{{ tpl .Values.missing . }}",
        "{{ tpl (list 1) . }}",
    ],
)
def test_the_copy_hides_no_mistake_and_changes_no_message(renders, mistake):
    files = template(mistake, v="x")
    failure = renders(files).render().failure
    assert failure
    assert failure == renders(files, share=False).render().failure


@pytest.mark.parametrize("quoted", ["`{{ toYaml . }}`", '"{{ toYaml . }}"'])
def test_a_quoted_call_in_text_for_tpl_stays_as_it_is(renders, quoted):
    files = template("{{ tpl .Values.v . }}", v=f"{{{{ sha1sum {quoted} }}}}")
    assert renders(files).text("1.34") == renders(files, share=False).text("1.34")


def test_a_question_in_a_set_argument_counts(renders):
    chart = renders(template("{{ tpl .Values.v . }}"))
    values = Values(arguments=(SetArgument("--set-literal", f"v={MINOR}"),))
    assert [chart.text(version, values=values) for version in ("1.30", "1.31")] == ["a: 30\n", "a: 31\n"]


@pytest.mark.parametrize("share", [True, False])
def test_a_version_s_suffix_reaches_the_chart(renders, share):
    version = "1.30.2-eks-1234"
    assert (
        renders(template("{{ .Capabilities.KubeVersion.Version }}"), share=share).text(version)
        == f"a: v{version}\n"
    )
    comparison = template('{{ semverCompare ">=1.21" .Capabilities.KubeVersion.Version }}')
    assert renders(comparison, share=share).text(version) == "a: false\n"


def test_the_crds_of_a_disabled_subchart_are_not_served(renders):
    crd = """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: ws.example.com}
        spec: {group: example.com, names: {plural: ws, kind: W}, versions: [{name: v1, served: true}]}
    """
    dependencies = "[{name: s, version: 1.0.0, condition: s.enabled}]"
    files = SUBCHART | template('{{ .Capabilities.APIVersions.Has "example.com/v1" }}')
    files["Chart.yaml"] = f"{{apiVersion: v2, name: c, version: 1.0.0, dependencies: {dependencies}}}"
    chart = renders(files | {"charts/s/crds/w.yaml": crd})
    for enabled in ("true", "false"):
        values = Values(arguments=(SetArgument("--set", f"s.enabled={enabled}"),))
        assert chart.text(values=values).endswith(f"a: {enabled}\n")


def test_the_log_names_commands_and_reasons_but_no_value(renders, caplog):
    chart = renders(template("1"))
    values = Values(arguments=(SetArgument("--set", "password=hunter2"),))
    chart.render("1.33", values=values)
    assert "template --namespace=default" in caplog.text
    assert "--set=HIDDEN" in caplog.text
    assert "hunter2" not in caplog.text
    chart.render("1.34", values=values)
    assert caplog.messages == ["c on 1.34: reusing a run of Helm that holds for every cluster"]
