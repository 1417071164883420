import pytest

RULE = "lint/bare-capabilities"
BUDGET = """
    {{- if .Values.budget }}
    apiVersion: {{ if .Capabilities.APIVersions.Has "QUESTION" }}FIRST{{ else }}SECOND{{ end }}
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {maxUnavailable: 1}
    {{- end }}
    """


def write(workspace, question, first, second, budget="true"):
    template = BUDGET.replace("QUESTION", question).replace("FIRST", first).replace("SECOND", second)
    workspace.chart("app", {"values.yaml": f"budget: {budget}", "templates/budget.yaml": template})


@pytest.mark.parametrize(
    "choice",
    [
        ("policy/v1/PodDisruptionBudget", "policy/v1", "policy/v1beta1"),
        ("policy/v1beta1", "policy/v1beta1", "policy/v1"),
    ],
)
def test_a_removed_api_that_only_plain_helm_template_picks_is_reported(workspace, choice):
    write(workspace, *choice)
    [found] = workspace.findings("app", family=(RULE, "api/", "schema/"))
    assert (found["rule"], found["file"], found["line"]) == (RULE, "app/templates/budget.yaml", 2)
    assert "policy/v1beta1" in found["message"]


@pytest.mark.parametrize(
    ("question", "budget"), [("policy/v1", "true"), ("policy/v1/PodDisruptionBudget", "false")]
)
def test_helm_does_not_run_again_if_the_same_branches_run(workspace, caplog, question, budget):
    caplog.set_level("INFO", "harness.helm")
    write(workspace, question, "policy/v1", "policy/v1beta1", budget)
    assert workspace.findings("app", "--no-cache", family=RULE) == []
    assert sum(" template " in message for message in caplog.messages if message.startswith("running")) == 1


def test_an_error_that_the_case_has_anyway_is_not_repeated(workspace):
    write(workspace, "policy/v1/PodDisruptionBudget", "policy/v1beta1", "policy/v1alpha1")
    rules = [found["rule"] for found in workspace.findings("app", family=(RULE, "api/", "schema/"))]
    assert len(rules) == 1
    assert RULE not in rules
