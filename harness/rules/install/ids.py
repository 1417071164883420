"""Defines a rule for each way in which a step of Helm fails, once for installs and once for upgrades."""

from harness.lifecycle import FaultKind
from harness.model import Severity, Trait
from harness.rules.rule import Rule


def _pair(
    name: str, summary: str, remedy: str, example: str, severity: Severity = Severity.ERROR
) -> dict[str, Rule]:
    return {
        command: Rule(
            f"{command}/{name}", severity, summary.format(command), remedy, example, (Trait.HELM_STEP,)
        )
        for command in ("install", "upgrade")
    }


BY_FAULT = {
    FaultKind.UNMAPPED: _pair(
        "crd-not-ready",
        "`helm {}` looks up a custom resource's kind before the chart's CRD for it is in the cluster.",
        "put the CRD in `crds/`, which only an install applies, or in a release of its own; or make the "
        "resource a hook that runs after the CRD exists",
        "# templates/crd.yaml defines Widget, and templates/widget.yaml has one",
    ),
    FaultKind.EMPTY_CRD_FILE: {
        "install": Rule(
            "install/empty-crd-file",
            Severity.ERROR,
            "A file in `crds/` holds no object, which `helm install` refuses.",
            "delete the file, or list it in .helmignore",
            "# crds/generated.yaml, with only this comment",
        )
    },
    FaultKind.GENERATED_NAME: _pair(
        "generate-name",
        "An object has `generateName`, but `helm {}` must know its name.",
        "write `name` alone; to make it new each time, add {{ .Release.Revision }} to it",
        "kind: Job\nmetadata: {generateName: migrate-}",
    ),
    FaultKind.NOT_OWNED: _pair(
        "not-owned",
        "An object exists and is not the release's, so `helm {}` refuses to adopt it: it is Kubernetes' own, "
        "another release's, the release's namespace, a former hook, or from `crds/`.",
        "give it another name or leave it out; or have users run Helm with --take-ownership",
        "kind: ClusterRole\nmetadata: {name: view}",
    ),
    FaultKind.ALREADY_EXISTS: _pair(
        "already-exists",
        "`helm {}` creates an object that a hook, or the release itself, has already made.",
        "give each object its own name, and each hook the delete policy `before-hook-creation`",
        "annotations:\n  helm.sh/hook: post-install,pre-upgrade\n  helm.sh/hook-delete-policy: hook-failed",
    ),
    FaultKind.MISSING_OBJECT: _pair(
        "missing-object",
        "A namespace, or something that a Pod or a hook needs, does not exist at that step of `helm {}`. "
        "It is a warning where the cluster may well have it.",
        "create it in an earlier step, such as a hook of lower weight; if your cluster has it, declare it "
        "under the cluster's `objects`",
        "kind: Pod\nspec: {priorityClassName: urgent}   # no template makes this class",
    ),
    FaultKind.HOOK_HANGS: _pair(
        "hook-hangs",
        "A hook's Job starts no pod, or its Pod always restarts, so `helm {}` waits until its timeout.",
        "let the hook run to its end, or make it an ordinary object",
        "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: post-upgrade}\nspec: {suspend: true}",
    ),
    FaultKind.HOOK_DELETES: _pair(
        "hook-deletes",
        "`helm {}` deletes an object that is still needed, because it is a hook: a namespace, or an object "
        "that was ordinary in the previous release.",
        "keep it an ordinary object, or give the hook another name",
        "kind: Namespace\nmetadata:\n  annotations: {helm.sh/hook: 'pre-install,pre-upgrade'}",
        Severity.WARNING,
    ),
    FaultKind.ADMISSION: _pair(
        "admission",
        "Default admission refuses an object of `helm {}`, or a hook's pod: Pod Security, a LimitRange, a "
        "quota, a PriorityClass, a RuntimeClass, a StorageClass, or a node port that is taken.",
        "change the object, or the rule that the release or the declared cluster sets for it",
        "kind: Pod\nspec: {hostNetwork: true}   # in a namespace that enforces `baseline`",
    ),
    FaultKind.LIST_KEY: _pair(
        "list-key",
        "`helm {}` can't tell a list's items apart: Helm 4 refuses a repeated key, and Helm 3 can't patch a "
        "list with a missing key, or some with a repeated one.",
        "give each item its own key; let the value that adds the second replace the first",
        "env:\n  - {name: MODE, value: a}\n  - {name: MODE, value: b}",
    ),
    FaultKind.FIELD_CONFLICT: _pair(
        "field-conflict",
        "`helm {}` writes a field that a controller has taken over, or one of the server's, such as `uid`.",
        "leave the field out of the template",
        "kind: ClusterRole\naggregationRule: {clusterRoleSelectors: [...]}\nrules: []",
    ),
}


def rules_of(command: str) -> list[Rule]:
    return [pair[command] for pair in BY_FAULT.values() if command in pair]
