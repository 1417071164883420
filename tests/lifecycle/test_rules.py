"""What the rules make of the model: how sure they are, for whom, and that they say it once."""

from pathlib import Path
from random import Random

import pytest

from harness.helm.program import find_helm
from harness.lifecycle.size import LIMIT, secret_size
from harness.model import Case, Chart, ChartReference, format_path
from harness.model.deployer import Deployer, Tool
from harness.model.paths import merged
from harness.server.rehearsal import rehearsal
from tests.lifecycle import scenarios as s
from tests.lifecycle.releases import files_of, found, release_of, verdicts
from tests.real_server import control_plane
from tests.support import findings, write_chart

EVERYTHING = ("install/", "upgrade/", "ref/", "flag/", "api/", "schema/")


def deployed(deployer, new, old=None, **fields):
    release = release_of(new, old)
    chart = Chart(Path("web"), ChartReference("web"), {})
    case = Case(chart=chart, cluster=release.cluster, id="web", deployer=deployer)
    return release_of(new, old, case=case, helm=None if deployer.tool is Tool.ARGO else 4, **fields)


def noise(size):
    return Random(1).randbytes(size // 2).hex()


@pytest.mark.parametrize(
    ("objects", "rule"),
    [
        ([s.GENERATED], "upgrade/generate-name"),
        ([s.hook(s.job(fields="parallelism: 0"), "post-upgrade")], "upgrade/hook-hangs"),
    ],
)
def test_an_upgrade_has_the_faults_of_an_install(objects, rule):
    assert verdicts(release_of(objects, [s.OTHER])) == [rule]


def test_what_stops_the_previous_install_is_no_fault_of_the_upgrade():
    assert verdicts(release_of([s.crd(), s.widget(), s.env("A1", "A2")], [s.crd(), s.env("A1", "A2")])) == []


@pytest.mark.parametrize(("expands", "expected"), [("false", ["upgrade/admission"]), ("true", [])])
def test_a_claim_grows_only_if_its_class_allows(expands, expected):
    disks = s.make("StorageClass", "disks", f"provisioner: example.com/disk, allowVolumeExpansion: {expands}")
    new, old = ([s.claim(size, "storageClassName: disks")] for size in ("2Gi", "1Gi"))
    assert verdicts(release_of(new, old, declared=[disks])) == expected
    assert verdicts(release_of(new, old)) == []


@pytest.mark.parametrize("helm", [3, 4])
def test_an_object_that_the_previous_release_had_twice_has_no_one_form(helm):
    first, second = s.job("", "args: [a]"), s.job("", "args: [b]")
    assert verdicts(release_of([first, second], [first, second], helm=helm)) == []
    assert verdicts(release_of([second], [first, first], helm=helm)) == ["upgrade/immutable"]


def test_a_hook_that_deletes_the_releases_namespace():
    assert verdicts(release_of([s.hook(s.make("Namespace", "ns"))])) == ["install/hook-deletes?"]
    unchosen = release_of([s.hook(s.make("Namespace", "default"))], namespace="default")
    assert verdicts(unchosen) == ["install/hook-deletes?"]
    assert verdicts(release_of([s.hook(s.make("Namespace", "other"))])) == []


def test_a_hook_that_replaces_the_default_account_races_its_controller():
    account, role = s.hook(s.make("ServiceAccount", "default")), s.hook(s.make("ClusterRole", "view"))
    (warning,) = found(release_of([account], helm=3))
    assert (warning.rule, warning.severity) == ("install/already-exists", "warning")
    assert "fails unless Helm is quicker than Kubernetes" in warning.message
    assert verdicts(release_of([role], helm=3)) == []


OWNED = """labels: {app.kubernetes.io/managed-by: Helm},
annotations: {meta.helm.sh/release-name: any, meta.helm.sh/release-namespace: where}"""


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        (s.hook(s.make("ConfigMap", "a")), ["upgrade/not-owned"]),
        (s.hook(s.make("ConfigMap", "a"), policy="hook-succeeded"), []),
        (s.hook(s.make("ConfigMap", "a", meta=OWNED)), []),
        (s.make("ConfigMap", "a"), []),
    ],
)
def test_a_former_hook_in_bare_manifests_must_be_adopted(old, expected):
    new = [s.make("ConfigMap", "a"), s.make("Namespace", "ns")]
    assert verdicts(release_of(new, [old], helm=None, name=None, source=None)) == expected


def test_the_other_helm_is_named():
    (warning,) = found(release_of([s.web("imagePullSecrets: [{name: a}, {name: a}]")], helm=3))
    assert warning.message.startswith("only with Helm 4, `helm install` fails: server-side apply refuses")
    assert format_path(warning.path) == "spec.template.spec.imagePullSecrets[1].name"


def test_one_cause_gets_one_finding():
    repeated, twins = [s.env("A1", "A2")], [s.web("volumes: [{name: v}, {name: v}]")]
    assert verdicts(release_of(repeated), EVERYTHING) == ["install/list-key"]
    (warning,) = found(release_of(repeated, helm=3), EVERYTHING)
    assert warning.rule == "flag/duplicate-variable" and "only with Helm 4" in warning.details
    assert verdicts(release_of(twins), EVERYTHING) == ["api/duplicate"]
    assert verdicts(release_of([s.CONFIG, s.CONFIG], helm=3), EVERYTHING) == ["ref/duplicate"]
    assert verdicts(release_of([s.hook(s.job(s.AS_ACCOUNT))]), EVERYTHING) == ["install/missing-object"]
    assert verdicts(release_of([s.hook(s.CONFIG), s.hook(s.job("", s.READS))]), EVERYTHING) == ["ref/key"]
    abroad = [s.make("ConfigMap", name, meta="namespace: extra") for name in "ab"]
    assert verdicts(release_of(abroad)) == ["install/missing-object"]


def test_an_object_that_the_cluster_may_have_is_no_error():
    def abroad(home, **fields):
        return verdicts(release_of([s.make("ConfigMap", "a", meta=f"namespace: {home}")], **fields))

    assert (
        abroad("extra", values={"namespace": "extra"}) == abroad("monitoring") == abroad("kube-system") == []
    )
    optional = {"templates/ns.yaml": "{{ if .Values.create }}\nkind: Namespace\n{{ end }}"}
    assert abroad("extra", files=optional) == ["install/missing-object?"]
    readme = {"README.md": "helm install web . --namespace extra"}
    assert abroad("extra", files=readme, namespace="default") == ["install/missing-object?"]
    assert abroad("extra", files=readme) == abroad("extra", namespace="default") == ["install/missing-object"]
    assert abroad("extra", declared=[s.make("Secret", "a", meta="namespace: extra")]) == []
    assert verdicts(release_of([s.hook(s.job("", "envFrom: [{secretRef: {name: password}}]"))])) == []


def test_a_declared_object_without_an_owner_may_be_the_releases():
    assert verdicts(release_of([s.CONFIG], declared=[s.CONFIG])) == ["install/not-owned?"]


def test_a_job_that_expires_may_be_gone_by_the_upgrade():
    job = s.job(fields="ttlSecondsAfterFinished: 60")
    left = [s.hook(job, s.BOTH, policy="hook-failed")]
    assert verdicts(release_of(left, left, helm=3)) == ["upgrade/already-exists?"]
    assert verdicts(release_of([job], [s.hook(job)])) == ["upgrade/not-owned?"]


def test_a_quota_races_with_the_objects_of_its_own_step():
    objects = [s.quota("services: 1"), s.service(), s.service(name="t")]
    assert verdicts(release_of(objects)) == ["install/admission?"]
    assert verdicts(release_of([s.hook(objects[0]), *objects[1:]])) == ["install/admission?"]


def test_the_items_of_a_list_are_no_hooks():
    listed = {"apiVersion": "v1", "kind": "List", "items": [s.hook(s.job(s.AS_ACCOUNT))]}
    assert verdicts(release_of([s.ACCOUNT, listed])) == []


def test_a_stale_crd_comes_with_the_command_that_applies_it():
    (warning,) = found(release_of([s.static(s.crd())], [s.OTHER]))
    assert "helm show crds . | kubectl apply --server-side" in warning.hint
    assert verdicts(release_of([s.static(s.crd())], [s.static(s.crd())])) == []


@pytest.mark.parametrize(
    ("text", "is_empty"), [("", True), ("# a\n---\n\n--- # b\n", True), ("---\n# a\nkind: A\n", False)]
)
def test_an_empty_file_in_crds(text, is_empty):
    findings = found(release_of([s.OTHER], files={"crds/a.yaml": text, "crds/README.md": ""}))
    assert [(each.rule, each.file) for each in findings] == [
        ("install/empty-crd-file", "crds/a.yaml")
    ] * is_empty


@pytest.mark.parametrize(
    ("size", "expected"),
    [(800_000, []), (1_100_000, ["install/release-too-large?"]), (1_500_000, ["install/release-too-large"])],
)
def test_the_release_secret(size, expected):
    release = release_of([s.OTHER], files={"docs/big.txt": noise(size), "docs/same.txt": "a" * 2_000_000})
    assert verdicts(release) == expected
    assert all("the largest parts are docs/big.txt (" in each.message for each in found(release))


def test_the_size_is_that_of_the_real_secret(tmp_path):
    objects = [s.make("ConfigMap", "a", f"data: {{a: x{noise(200_000)}}}")]
    release = release_of(objects, files={"notes.txt": noise(100_000)[::-1]})
    chart = write_chart(tmp_path / "web", files_of(objects) | {"notes.txt": noise(100_000)[::-1]})
    with rehearsal(control_plane(), find_helm("4"), release.cluster, "ns", "r") as real:
        assert not real.install(chart).failure
        secret = real.client.request("GET", "/api/v1/namespaces/ns/secrets/sh.helm.release.v1.r.v1").body
    assert secret_size(release, LIMIT / 10) == pytest.approx(
        len(secret["data"]["release"]) * 3 / 4, rel=0.015
    )


def test_flux_takes_ownership_and_may_upgrade_crds():
    assert verdicts(deployed(Deployer(Tool.FLUX), [s.CONFIG], [s.hook(s.CONFIG)])) == []
    sides = [s.static(s.crd()), s.widget()], [s.OTHER]
    assert "upgrade/crd-not-ready" in verdicts(deployed(Deployer(Tool.FLUX), *sides))
    assert verdicts(deployed(Deployer(Tool.FLUX, crds="replace"), *sides)) == []


def test_argo_has_none_of_helms_steps():
    argo = Deployer(Tool.ARGO)
    objects = [
        s.crd(),
        s.widget(),
        s.make("Namespace", "ns"),
        s.hook(s.ACCOUNT),
        s.hook(s.pod(s.AS_ACCOUNT, name="a")),
    ]
    assert verdicts(deployed(argo, objects, files={"big.txt": noise(1_500_000)})) == []
    cluster_wide = merged(s.static(s.crd()), {"spec": {"scope": "Cluster"}})
    assert verdicts(deployed(argo, [cluster_wide], [s.static(s.crd())])) == ["upgrade/immutable"]
    (stuck,) = found(deployed(argo, [s.ACCOUNT, s.hook(s.job(s.AS_ACCOUNT), "pre-upgrade")]))
    assert stuck.message.startswith("the sync fails")


@pytest.mark.parametrize(
    ("annotation", "expected"),
    [
        ("a: b", ["upgrade/immutable"]),
        ("helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-failed", []),
        ("argocd.argoproj.io/hook: PostSync", []),
        ("argocd.argoproj.io/sync-options: 'Replace=true,Force=true'", []),
    ],
)
def test_argo_makes_some_objects_anew(annotation, expected):
    old, new = ([s.job("", f"args: [{word}]", meta=f"annotations: {{{annotation}}}")] for word in "ab")
    assert verdicts(deployed(Deployer(Tool.ARGO, server_side=True), new, old)) == expected


def test_argos_last_applied_annotation():
    large = s.make("ConfigMap", "a") | {"data": {"a": "x" * 270_000}}
    applied = merged(
        large, {"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "ServerSideApply=true"}}}
    )
    assert verdicts(deployed(Deployer(Tool.ARGO), [large, s.OTHER])) == ["install/last-applied-too-large?"]
    assert verdicts(deployed(Deployer(Tool.ARGO), [applied])) == []
    assert verdicts(deployed(Deployer(Tool.ARGO, server_side=True), [large])) == []
    assert verdicts(deployed(Deployer(), [large])) == []


@pytest.mark.parametrize("objects", [[s.web("typo: 1")], [s.static(s.crd()), s.widget("typo: 1")]])
def test_an_unknown_field_stops_only_helm_4(objects):
    assert verdicts(release_of(objects, helm=4), EVERYTHING) == ["schema/unknown-field"]
    assert verdicts(release_of(objects, helm=None), EVERYTHING) == ["schema/unknown-field"]
    (warning,) = found(release_of(objects, helm=3), EVERYTHING)
    assert warning.severity == "warning" and warning.message.endswith("Helm 4 fails)")


def test_helm_3_can_patch_no_unknown_map_that_changes(tmp_path):
    sides = [[s.web(f"limits: {{a: {number}}}")] for number in (1, 2)]
    assert verdicts(release_of(sides[1], sides[0], helm=3)) == ["upgrade/merge-invalid"]
    old, new = (write_chart(tmp_path / str(n) / "web", files_of(side)) for n, side in enumerate(sides))
    with rehearsal(control_plane(), find_helm("3"), release_of([]).cluster, "ns", "r") as real:
        assert not real.install(old).failure and not real.upgrade(old).failure
        assert "unable to find api field" in real.upgrade(new).failure


def test_a_repeated_list_key_is_named():
    pod = "{containers: [{name: c, image: i, env: [{name: SQL_PORT}, {name: SQL_PORT}]}]}"
    text = f"{{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {pod}}}"
    (finding,) = findings(text, "install/list-key", name="r", helm_major=4)
    assert finding.message.endswith("the same name as env[0] (SQL_PORT)")
