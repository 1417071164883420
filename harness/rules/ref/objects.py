"""Finds references to objects that are not there."""

from collections.abc import Iterator

from harness.model import Finding, Release, Severity, Trait
from harness.rules.causes import once_per_cause
from harness.rules.index.references import Reference, references
from harness.rules.index.workloads import Workloads
from harness.rules.ref.missing import explain_absence, is_absent
from harness.rules.ref.namespaces import NAMESPACE
from harness.rules.rule import Rule, check

_PROOF = " It is an error if the release has it under another name or kind, otherwise a warning."
_DECLARE = "; if something else creates it, list it under the cluster's `objects` in harness.yaml"

CONFIG_MAP = Rule(
    "ref/config-map",
    Severity.ERROR,
    "A pod needs a ConfigMap that is not there." + _PROOF,
    "correct the name, render the ConfigMap or mark the reference `optional`" + _DECLARE,
    "volumes:\n  - name: config\n    configMap: {name: web}   # rendered as my-release-web",
    traits=(Trait.MISSING_OBJECT,),
)
SECRET = Rule(
    "ref/secret",
    Severity.ERROR,
    "An object needs a Secret that is not there." + _PROOF,
    "correct the name or render the Secret" + _DECLARE,
    "envFrom:\n  - secretRef: {name: web-credentails}   # rendered as web-credentials",
    traits=(Trait.MISSING_OBJECT,),
)
SERVICE_ACCOUNT = Rule(
    "ref/service-account",
    Severity.ERROR,
    "A pod runs as a ServiceAccount that is not there." + _PROOF,
    "correct the name or render the ServiceAccount" + _DECLARE,
    "serviceAccountName: {{ .Values.serviceAccount.name }}   # the account's template ignores this value",
    traits=(Trait.MISSING_OBJECT,),
)
VOLUME_CLAIM = Rule(
    "ref/volume-claim",
    Severity.ERROR,
    "A pod mounts a PersistentVolumeClaim that is not there." + _PROOF,
    "correct the name or render the claim" + _DECLARE,
    "persistentVolumeClaim: {claimName: web}   # rendered as data-web",
    traits=(Trait.MISSING_OBJECT,),
)
SERVICE = Rule(
    "ref/service",
    Severity.ERROR,
    "An Ingress, a route, a webhook or an APIService names a Service that is not there." + _PROOF,
    "correct the name or render the Service" + _DECLARE,
    "backend:\n  service: {name: web, port: {name: http}}   # rendered as my-release-web",
)
SCALE_TARGET = Rule(
    "ref/scale-target",
    Severity.ERROR,
    "An autoscaler targets a workload that is not there." + _PROOF,
    "take the kind and the name from the same condition and helper as the workload",
    "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}   # web is a StatefulSet",
)
CERTIFICATE = Rule(
    "ref/certificate",
    Severity.ERROR,
    "A cert-manager annotation or Certificate names a Certificate or an issuer that is not there." + _PROOF,
    "correct the name or render the object" + _DECLARE,
    "annotations:\n  cert-manager.io/inject-ca-from: default/webhook   # rendered as my-release-webhook",
)

_BY_TARGET = {
    "ConfigMap": CONFIG_MAP,
    "Secret": SECRET,
    "ServiceAccount": SERVICE_ACCOUNT,
    "PersistentVolumeClaim": VOLUME_CLAIM,
    "Service": SERVICE,
    **dict.fromkeys(("Certificate", "Issuer", "ClusterIssuer"), CERTIFICATE),
}
_SCALING = ("scaleTargetRef", "targetRef", "workloadRef")


@check(*dict.fromkeys(_BY_TARGET.values()), SCALE_TARGET, NAMESPACE)
def missing_objects(release: Release) -> Iterator[Finding]:
    return once_per_cause(_absences(release))


def _absences(release: Release) -> Iterator[tuple[object, Finding]]:
    reported = set()
    for reference in release.derived(references):
        rule = _rule_for(reference)
        identity = reference.source, reference.kind, reference.namespace, reference.name
        if rule and identity not in reported and is_absent(release, reference):
            reported.add(identity)
            for finding in explain_absence(release, reference, rule, _effect(release, reference, rule)):
                yield identity[1:], finding


def _rule_for(reference: Reference) -> Rule | None:
    """Return the reference's rule, or None if another check has it or it is an AWS load balancer action."""
    if reference.source.kind.endswith("Binding") or reference.path == ("spec", "serviceName"):
        return None
    if f"alb.ingress.kubernetes.io/actions.{reference.name}" in reference.source.annotations:
        return None
    return SCALE_TARGET if reference.path[1] in _SCALING else _BY_TARGET.get(reference.kind)


def _effect(release: Release, reference: Reference, rule: Rule) -> str:
    if rule is SERVICE:
        return "so requests fail"
    if rule is SCALE_TARGET:
        return "so nothing is scaled"
    if reference.source in release.derived(Workloads).by_owner and not reference.often_external:
        return "so the pod can't start"
    return f"so the {reference.source.kind} can't use it"
