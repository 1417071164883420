import pytest

from harness.model import ChartSource
from tests.support import findings

OBJECTS = """
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web, labels: {app: web}}
    spec:
      template:
        metadata: {labels: {name: web, instance: r}}
    ---
    apiVersion: v1
    kind: Service
    metadata: {name: web, labels: {name: web}}
    """


def check(notes, template=None, objects=OBJECTS):
    source = ChartSource("web", "web", {}, {}, {"templates/NOTES.txt": (template or notes).encode()})
    return findings(objects, "ref/notes-selector", name="r", source=source, notes_text=notes)


def test_the_finding_names_the_line_and_the_missing_label():
    template = (
        'Run:\nkubectl logs -l name=web\nP=$(kubectl get pods -l "name=web,release={{ .Release.Name }}")'
    )
    [found] = check(template.replace("{{ .Release.Name }}", "r"), template)
    assert (found.file, found.line) == ("web/templates/NOTES.txt", 3)
    assert found.message.endswith("matches no pod: those of Deployment/web lack release=r")


@pytest.mark.parametrize(
    "command",
    [
        "kubectl --namespace default get po --selector=app=web",
        "kubectl logs -f \\\n  -l 'app=web'",
        "kubectl wait pod -l app==web --for=condition=Ready",
        "kubectl get svc -l app=web",
        "kubectl get pods -n other -l name=web",
    ],
)
def test_a_command_that_finds_nothing(command):
    assert len(check(command)) == 1


@pytest.mark.parametrize(
    "command",
    [
        'kubectl get pods -n default -l "name=web,instance=r,tier!=db" | grep -l app=web',
        "kubectl get deploy -l app=web",
        "kubectl get pods -l name=web,statefulset.kubernetes.io/pod-name=web-0",
        "kubectl get pods -n $NAMESPACE -l name=web",
        "kubectl get pods -l app=<name>,instance=r",
        "kubectl get pods -n ingress -l app=controller",
        "kubectl get nodes -l role=web",
    ],
)
def test_a_command_that_works_or_means_something_else(command):
    assert check(command) == []


def test_an_operator_may_create_the_pods():
    resource = "---\n    apiVersion: example.com/v1\n    kind: Database\n    metadata: {name: db}\n"
    assert check("kubectl get pods -l cluster=r", objects=OBJECTS + resource) == []
