from dataclasses import replace

import pytest

from harness.engine.options import Options
from harness.engine.session import open_session
from harness.engine.steps import Step
from harness.engine.upgrades.render import next_version
from harness.helm import renderer
from harness.helm.upgrade_usage import may_show_random
from harness.model import ChartSource
from harness.model.deployer import Deployer, Tool
from harness.model.render import Output
from harness.plan.planner import make_plan
from harness.plan.selection import Selection

CHART = {"Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n"}
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | trunc 63 }}
spec:
  selector:
    matchLabels:
      app: APP
  template:
    metadata:
      labels:
        app: APP
        chart: web-{{ .Chart.Version }}
    spec:
      containers: [{name: web, image: "web:1"}]
"""
JOB = """\
apiVersion: batch/v1
kind: Job
metadata:
  name: NAME
spec:
  template:
    metadata:
      annotations:
        mark: MARK
    spec:
      restartPolicy: Never
      containers: [{name: job, image: "job:1"}]
"""
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  password: VALUE\n"
LOOKUP = '{{ $old := lookup "v1" "Secret" .Release.Namespace "db" }}'
RANDOM = "{{ randAlphaNum 16 | b64enc }}"
KEPT = LOOKUP + "{{ if $old }}{{ $old.data.password }}{{ else }}" + RANDOM + "{{ end }}"
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: NAME\n"


def deployment(app="web"):
    return DEPLOYMENT.replace("APP", app)


def job(name="job", mark="same"):
    return JOB.replace("NAME", name).replace("MARK", mark)


def secret(value):
    return SECRET.replace("VALUE", value)


def config_map(name="web"):
    return CONFIG_MAP.replace("NAME", name)


def on_upgrade(text):
    return "{{ if .Release.IsUpgrade }}\n" + text + "{{ end }}\n"


def write(workspace, template, **others):
    files = {"templates/a.yaml": template, "templates/b.yaml": config_map("other")}
    workspace.chart("web", CHART | files | others)


def report(workspace, *command):
    return workspace.report(*(command or ["check"]), "web", "--kube-version=1.34")


def found(workspace, *command):
    return [
        (each["rule"], each["severity"], each["line"]) for each in report(workspace, *command)["findings"]
    ]


@pytest.fixture
def helm_runs(monkeypatch):
    """Lists the request of each real `helm template`."""
    requests, run = [], renderer.helm_template

    def counted(helm, chart, request, *rest):
        requests.append(request)
        return run(helm, chart, request, *rest)

    monkeypatch.setattr(renderer, "helm_template", counted)
    return requests


@pytest.mark.parametrize(
    ("version", "raised"),
    [("1.2.3", "1.2.4"), ("v1.2.9-rc.1", "v1.2.10-rc.1"), ("1.2.3+7", "1.2.4+7"), ("2", "3")],
)
def test_the_next_version_keeps_the_prefix_and_the_suffix(version, raised):
    assert next_version(version) == raised


@pytest.mark.parametrize(
    ("template", "line"),
    [
        (deployment("web-{{ .Chart.Version }}"), 10),
        (deployment('v{{ include "version" . | replace "." "-" }}'), 10),
        (deployment('v{{ include "version" . | sha256sum | trunc 8 }}'), 10),
        (deployment("v{{ (semver .Chart.Version).Patch }}"), 10),
        (job(mark='{{ include "version" . | sha256sum | quote }}'), 9),
        (job(mark="{{ now | unixEpoch | quote }}"), 9),
        (job(mark="r{{ .Release.Revision }}"), 9),
        (job(mark="r{{ randAlpha 9 }}"), 9),
    ],
    ids=["version", "respelt", "hashed", "computed", "checksum", "time", "revision", "random"],
)
def test_check_finds_what_changes_in_an_immutable_field(workspace, template, line):
    write(workspace, template, **{"templates/_h.tpl": '{{ define "version" }}{{ .Chart.Version }}{{ end }}'})
    assert found(workspace) == [("upgrade/immutable", "error", line)]


@pytest.mark.parametrize(
    "template",
    [
        deployment(),
        deployment() + '{{ $_ := lookup "v1" "Secret" "default" "elsewhere" }}',
        secret('{{ (genCA "ca" 1).Cert | b64enc }}'),
    ],
    ids=["version in labels", "lookup of another object", "certificate"],
)
def test_a_chart_that_cannot_tell_costs_no_render(workspace, helm_runs, template):
    write(workspace, template)
    assert found(workspace, "check", "--no-cache") == []
    assert [request.previous for request in helm_runs] == [None]


@pytest.mark.parametrize(
    "template",
    [
        job("job-{{ .Release.Revision }}", "r{{ .Release.Revision }}"),
        secret(KEPT) + "immutable: true\n",
        secret('{{ htpasswd "user" "fixed" | b64enc }}') + "# {{ randAlpha 9 }}\n",
        secret('{{ (genCA "ca" 1).Cert | b64enc }}') + "# {{ randAlpha 9 }}\n",
        secret('{{ print "v" .Chart.Version | b64enc }}') + "# {{ randAlpha 9 }}\n",
    ],
    ids=["new name", "kept", "salted", "certificate", "version"],
)
def test_check_passes_what_upgrades_well(workspace, template):
    write(workspace, template)
    assert found(workspace) == []


def test_a_password_that_changes_each_time_is_a_warning(workspace):
    write(workspace, secret(RANDOM))
    assert found(workspace) == [("upgrade/secret-regenerated", "warning", 5)]


def test_what_fails_only_on_an_upgrade_has_its_line(workspace, each_helm):
    write(workspace, on_upgrade(job("Bad_{{ .Release.Revision }}")))
    [finding] = report(workspace)["findings"]
    assert (finding["rule"], finding["line"]) == ("upgrade/invalid-object", 5)
    assert "Bad_2" in finding["message"]
    assert "from 1.0.0 to 1.0.1" in finding["details"]


def test_template_code_in_a_value_sees_the_upgrade(workspace):
    values = "name: '{{ if .Release.IsUpgrade }}Bad_{{ end }}x'\n"
    write(workspace, config_map("{{ tpl .Values.name . }}"), **{"values.yaml": values})
    assert found(workspace) == [("upgrade/invalid-object", "error", 4)]


def test_a_fault_of_the_install_is_not_repeated(workspace):
    write(workspace, config_map("Bad_{{ .Release.Revision }}"))
    [(rule, _, _)] = found(workspace)
    assert rule.startswith("api/")


@pytest.mark.parametrize(("mentioned", "severity"), [("web", "error"), ("db", "warning")])
def test_a_failed_upgrade_is_a_warning_if_lookup_may_find_more_on_a_cluster(workspace, mentioned, severity):
    guard = on_upgrade(LOOKUP + '{{ required "give the password" $old.data }}\n')
    write(workspace, config_map(mentioned) + guard)
    assert found(workspace) == [("upgrade/render-failed", severity, 6)]


def test_an_annotation_silences_a_finding_of_the_upgrade(workspace):
    annotated = "{name: db, annotations: {helm-harness/ignore: 'upgrade/secret-regenerated: a session key'}}"
    write(workspace, secret(RANDOM).replace("{name: db}", annotated))
    result = report(workspace)
    assert (result["findings"], result["summary"]["silenced"]) == ([], 1)


def test_coverage_reaches_the_branch_for_upgrades(workspace):
    write(workspace, on_upgrade(config_map()))
    assert workspace.run("check", "web", "--kube-version=1.34", "--min-coverage=100")[0] == 0


def test_a_kept_password_does_not_change_since_the_snapshot(workspace):
    write(workspace, secret(KEPT) + "immutable: true\n---\n" + job("job-{{ .Release.Revision }}"))
    workspace.write("harness.yaml", "charts: {web: {}}\nsnapshots: snapshots\nkube-versions: ['1.34']\n")
    workspace.update()
    assert "job-1" in "".join(workspace.snapshots().values())
    workspace.edit("web/templates/a.yaml", "job:1", "job:2")
    assert [each["rule"] for each in workspace.findings()] == ["snapshot/changed"]


def diff_after(workspace, old, new):
    write(workspace, old)
    workspace.commit()
    write(workspace, new)
    return report(workspace, "diff", "--base=HEAD")


def test_diff_judges_the_upgrade_and_shows_only_the_change(workspace):
    old = secret(KEPT) + "immutable: true\n---\n" + job("job-{{ .Release.Revision }}")
    result = diff_after(workspace, old, old.replace("job:1", "job:2"))
    assert result["findings"] == []
    assert "job:2" in str(result)
    assert "job-2" not in str(result)


def test_diff_reports_a_refused_upgrade_that_the_base_would_have_too(workspace):
    old = on_upgrade('{{ fail "migrate first" }}')
    findings = diff_after(workspace, old, old + config_map())["findings"]
    assert [(each["rule"], each["severity"]) for each in findings] == [("upgrade/render-failed", "error")]


def test_diff_checks_both_the_fresh_install_and_the_upgrade(workspace):
    new = '{{ if .Release.IsInstall }}{{ fail "upgrades only" }}{{ end }}\n' + deployment("changed")
    findings = diff_after(workspace, deployment(), new)["findings"]
    assert {each["rule"] for each in findings} == {"render/values-refused", "upgrade/immutable"}


def test_diff_only_warns_of_what_the_next_upgrade_would_refuse(workspace):
    findings = diff_after(workspace, config_map(), deployment("web-{{ .Chart.Version }}"))["findings"]
    assert [(each["rule"], each["severity"]) for each in findings] == [("upgrade/immutable", "warning")]


def test_diff_shows_an_edit_to_an_object_that_only_upgrades_render(workspace):
    old = on_upgrade(job("job-{{ .Release.Revision }}"))
    [group] = diff_after(workspace, old, old.replace("job:1", "job:2"))["changes"]
    assert "Job/job-2" in str(group)
    assert "job:2" in str(group)


def test_lookup_sees_what_the_server_fills_in(workspace):
    write(
        workspace,
        """\
{{ $old := lookup "v1" "Service" .Release.Namespace "web" }}
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: 80}]
  {{- if .Release.IsUpgrade }}
  type: {{ required "no default" $old.spec.type }}
  clusterIP: {{ required "no address" $old.spec.clusterIP }}
  # {{ required "no uid" $old.metadata.uid }} {{ $old.status.loadBalancer.ingress }}
  {{- end }}
""",
    )
    assert found(workspace) == []


def test_explore_reaches_a_fault_of_upgrades(workspace):
    template = "{{ if .Values.migrate }}\n" + on_upgrade(job("Bad")) + "{{ end }}"
    write(workspace, template, **{"values.yaml": "migrate: false\n"})
    [finding] = report(workspace, "explore")["findings"]
    assert (finding["rule"], finding["values"]) == ("upgrade/invalid-object", {"migrate": True})


def run_under_argo(workspace, template):
    write(workspace, template)
    plan = make_plan(Selection(paths=(workspace.folder / "web",)))
    with open_session(plan, Options(jobs=1)) as session:
        case = replace(plan.cases[-1], deployer=Deployer(Tool.ARGO), previous=())
        return session.runner.run_case(case, Step.RULES | Step.UPGRADE | Step.LOCATE).result.findings


def test_argo_cd_renders_no_upgrade_but_needs_stable_output(workspace):
    assert run_under_argo(workspace, on_upgrade('{{ fail "never" }}') + "# {{ randAlpha 9 }}\n") == ()
    [finding] = run_under_argo(workspace, secret(KEPT) + "---\n" + job(mark="r{{ randAlpha 9 }}"))
    assert (finding.rule, finding.line) == ("install/unstable-output", 5)
    assert "Job/job spec.template.metadata.annotations" in finding.message


def test_the_server_does_not_repeat_a_fault_of_the_install_for_the_upgrade(workspace):
    write(workspace, config_map())
    workspace.commit()
    write(workspace, config_map() + "colour: red\n")
    findings = report(workspace, "diff", "--base=HEAD", "--server")["findings"]
    assert [each["rule"] for each in findings] == ["schema/unknown-field"]


def test_a_condition_on_a_converted_value_hides_no_random_password(workspace):
    template = "{{ if gt (int .Values.replicas) 1 }}\n" + SECRET.replace("VALUE", RANDOM) + "{{ end }}"
    workspace.chart("web", {"values.yaml": 'replicas: "3"', "templates/a.yaml": template})
    assert [each["rule"] for each in workspace.report("check")["findings"]] == ["upgrade/secret-regenerated"]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{- if .Values.rolling }}\nroll: {{ uuidv4 }}\n{{- end }}", False),
        ("shown: {{ uuidv4 }}", True),
        ("roll: {{ uuidv4 }}\nlist:\n- {{ uuidv4 }}", True),
        ("roll: {{ uuidv4 }}\n{{ $other := uuidv4 }}", True),
        ('{{ define "a" }}\nroll: {{ uuidv4 }}\n{{ end }}', True),
    ],
)
def test_a_random_value_is_ruled_out_only_by_the_absence_of_its_key(template, expected):
    source = ChartSource("web", "web", {}, {}, {"templates/a.yaml": template.encode()})
    assert may_show_random(source, {}, [Output("a", "a", "shown: x")]) is expected
