"""Takes a release through the steps of `helm install` and `helm upgrade`, in Helm's order."""

from itertools import groupby

from harness.kube.crds import crd_resources, crds_by_kind, is_crd
from harness.lifecycle.admission import refusals
from harness.lifecycle.argo import sync_options
from harness.lifecycle.builtin import is_in_every_namespace
from harness.lifecycle.crd_files import empty_crd_files
from harness.lifecycle.outcome import Fault, FaultKind, Outcome, Write
from harness.lifecycle.ownership import ownership_fault
from harness.lifecycle.revision import BEFORE_CREATION, SUCCEEDED, Hook, SortedRender, is_kept
from harness.lifecycle.store import Identity, ObjectStore, Origin, Stored, stub
from harness.lifecycle.waiting import wait_faults
from harness.lifecycle.writes import apply_faults, patch_faults, refusal_fault
from harness.model import FieldPath, Manifest, Release
from harness.model.deployer import Deployer, Tool
from harness.model.paths import dig, without_nulls

_NAME = "metadata", "name"
_GENERATE_NAME = "metadata", "generateName"
_QUICKER = "Helm is quicker than Kubernetes"


def deployer_of(release: Release) -> Deployer:
    return release.case.deployer if release.case else Deployer()


class Command:
    """Runs one Helm command on a store."""

    def __init__(self, release: Release, command: str, helm_major: int, store: ObjectStore) -> None:
        self.release = release
        self.deployer = deployer_of(release)
        self.applies = helm_major >= 4
        self.store = store
        self.outcome = Outcome(command, helm_major, self.deployer.tool, store)
        self._chart_crds = crds_by_kind((*(release.previous or release).manifests, *release.manifests))
        self._step = ""
        self._new_quotas: set[Manifest] = set()

    def install(self, render: SortedRender) -> Outcome:
        self._install_crds(render)
        adopted = self._prepare(render.objects, set())
        self._store_revision(1)
        self._run_hooks(render, "pre-install")
        self._write_objects(render.objects, adopted)
        self._run_hooks(render, "post-install")
        return self.outcome

    def upgrade(self, previous: SortedRender, render: SortedRender) -> Outcome:
        self._install_crds(render)
        current = {self.store.identity(manifest): manifest for manifest in previous.objects if manifest.name}
        adopted = self._prepare(render.objects, set(current))
        self._store_revision(2)
        self._run_hooks(render, "pre-upgrade")
        self._write_objects(render.objects, {*current, *adopted})
        self._delete_removed(current, render.objects)
        self._run_hooks(render, "post-upgrade")
        self._find_leftovers(previous, render)
        return self.outcome

    def _install_crds(self, render: SortedRender) -> None:
        self._step = "when Helm installs `crds/`"
        if self.deployer.crds == "skip":
            return
        if self.outcome.command == "install" and self.release.source:
            for file in empty_crd_files(self.release.source, self.release.values):
                message = "Helm can't install a file in `crds/` that holds no object"
                self.outcome.faults.append(Fault(FaultKind.EMPTY_CRD_FILE, None, None, message, file=file))
        for _, in_file in groupby(render.crds, lambda manifest: manifest.file):
            self._install_crd_file(list(in_file))

    def _install_crd_file(self, manifests: list[Manifest]) -> None:
        policy, is_install = self.deployer.crds, self.outcome.command == "install"
        for manifest in manifests if is_install else ():
            self._map_kind(manifest)
        for manifest in manifests:
            stored = self.store.get(self.store.identity(manifest))
            if policy == "replace" or (is_install and (not stored or stored.origin is Origin.ASSUMED)):
                self._write(manifest, Origin.CRDS_FOLDER, stored)
            elif not is_install and is_crd(manifest):
                old = stored.manifest if stored else None
                if not old or (old.body != manifest.body and _spec(old) != _spec(manifest)):
                    self.outcome.stale_crds.append((manifest, old))

    def _prepare(self, objects: list[Manifest], current: set[Identity]) -> set[Identity]:
        """Look up every object's kind and owner before anything is created; return those that Helm adopts."""
        self._step = "when Helm looks up every kind, before it creates anything"
        adopted = set()
        for manifest in objects:
            self._map_kind(manifest)
            identity = self.store.identity(manifest)
            if identity in current:
                continue
            if dig(manifest.body, *_GENERATE_NAME) and not manifest.name:
                self._fail(FaultKind.GENERATED_NAME, manifest, _GENERATE_NAME, "Helm needs the object's name")
            elif dig(manifest.body, *_GENERATE_NAME) and self.applies:
                message = "Helm 4 refuses an object that has both `name` and `generateName`"
                self._fail(FaultKind.GENERATED_NAME, manifest, _GENERATE_NAME, message)
            if stored := self.store.get(identity):
                adopted.add(identity)
                if self.deployer.tool is Tool.HELM:  # Flux takes ownership.
                    self.outcome.faults += ownership_fault(manifest, stored, self.release)
        return adopted

    def _map_kind(self, manifest: Manifest) -> None:
        """Fail if the kind is one that the chart defines, and the cluster doesn't serve it yet."""
        crd = self._chart_crds.get((manifest.group, manifest.kind))
        stored = self.store.crd_of(manifest)
        if not crd or _serves(stored, manifest) or not _serves(crd, manifest):
            return
        if {manifest.api_version, f"{manifest.api_version}/{manifest.kind}"}.isdisjoint(
            self.release.cluster.api_versions
        ):
            lacks = f"the installed CRD lacks {manifest.api_version}" if stored else "its CRD does not exist"
            message = f"{lacks} {self._step}"
            missing = self.store.identity(crd)
            self.outcome.faults.append(
                Fault(FaultKind.UNMAPPED, manifest, ("kind",), message, missing=missing)
            )

    def _store_revision(self, number: int) -> None:
        """Create the Secret that holds the revision, which a quota counts like any other."""
        name = f"sh.helm.release.v1.{self.release.name}.v{number}"
        secret = stub(Identity.built_in("Secret", self.release.namespace, name))
        file = self.release.source.label_of("Chart.yaml") if self.release.source else None
        for refusal in refusals(secret, None, self.store):
            message = f"Helm can't store revision {number} in a Secret: {refusal.message}"
            self.outcome.faults.append(Fault(FaultKind.ADMISSION, None, None, message, file=file))
        self.store.put(secret, Origin.RELEASE)

    def _write_objects(self, objects: list[Manifest], known: set[Identity]) -> None:
        """Create or update the ordinary objects. Helm 3 patches only those that it knew at the start."""
        self._step = "when Helm creates this object"
        for manifest in objects:
            identity = self.store.identity(manifest)
            if self.deployer.tool is Tool.ARGO and "Force=true" in sync_options(manifest):
                self.store.delete(identity)
            stored = self.store.get(identity) if manifest.name else None
            if stored and not self.applies and identity not in known:
                self._already_exists(manifest, stored)
            self._write(manifest, Origin.RELEASE, stored if self.applies or identity in known else None)

    def _delete_removed(self, current: dict[Identity, Manifest], objects: list[Manifest]) -> None:
        staying = set(map(self.store.identity, objects))
        for identity, old in current.items():
            if identity in staying:
                continue
            self.outcome.removed.append(old)
            if (stored := self.store.get(identity)) and not is_kept(stored.manifest):
                self.store.delete(identity)
                if stored.origin is Origin.HOOK:
                    message = "it was an ordinary object, so Helm deletes it after the pre-upgrade hooks"
                    self._fail(FaultKind.HOOK_DELETES, stored.manifest, _NAME, message)

    def _run_hooks(self, render: SortedRender, event: str) -> None:
        hooks = render.hooks_of(event)
        for hook in hooks:
            self._step = f"when this {event} hook runs"
            self._run_hook(hook)
        for hook in hooks:
            if SUCCEEDED in hook.policies:
                self._delete_hook(hook.manifest)

    def _run_hook(self, hook: Hook) -> None:
        manifest = hook.manifest
        self._map_kind(manifest)
        if dig(manifest.body, *_GENERATE_NAME) and not manifest.name:
            is_deleted = not {BEFORE_CREATION, SUCCEEDED}.isdisjoint(hook.policies)
            if self.applies or is_deleted:
                message = f"Helm needs the hook's name to {'delete' if is_deleted else 'apply'} it"
                self._fail(FaultKind.GENERATED_NAME, manifest, _GENERATE_NAME, message)
        if BEFORE_CREATION in hook.policies:
            self._delete_hook(manifest)
        stored = self.store.get(self.store.identity(manifest)) if manifest.name else None
        if stored and stored.origin is Origin.KUBERNETES and BEFORE_CREATION in hook.policies:
            if not self.applies and is_in_every_namespace(manifest.kind, manifest.name):
                # Its controller makes it again as soon as Helm has deleted it.
                self._already_exists(manifest, stored, _QUICKER)
            stored = None
        if stored and not self.applies:
            self._already_exists(manifest, stored)
        self._write(manifest, Origin.HOOK, stored if self.applies else None)
        has_run = stored and stored.origin is Origin.HOOK
        if (manifest.group, manifest.kind) in (("", "Pod"), ("batch", "Job")) and not has_run:
            self.outcome.faults += wait_faults(manifest, self.store, self._step)
            self._new_quotas.clear()  # Their controller has had time by now.

    def _find_leftovers(self, previous: SortedRender, render: SortedRender) -> None:
        """Look ahead to the next upgrade, in which Helm 3 meets the hooks that this one leaves behind."""
        lasting_names = {self.store.identity(hook.manifest) for hook in previous.hooks}
        for hook in (
            () if self.applies else (*render.hooks_of("pre-upgrade"), *render.hooks_of("post-upgrade"))
        ):
            identity = self.store.identity(hook.manifest)
            is_deleted = BEFORE_CREATION in hook.policies and not is_crd(hook.manifest)
            stored = self.store.get(identity) if hook.name and identity in lasting_names else None
            if stored and not is_deleted and not stored.may_expire:
                self._already_exists(hook.manifest, stored, "it is the first since the install")

    def _delete_hook(self, hook: Manifest) -> None:
        if is_crd(hook):
            return  # Helm never deletes a CRD for a hook's policy.
        identity = self.store.identity(hook)
        if identity[:2] == ("", "Namespace") and (stored := self.store.get(identity)):
            if stored.origin is Origin.KUBERNETES and hook.name != "kube-node-lease":
                self._fail(FaultKind.ADMISSION, hook, _NAME, "the server refuses to delete this namespace")
            elif hook.name == self.release.namespace or self.outcome.command == "upgrade":
                message = f"Helm deletes the namespace, with all that is in it, {self._step}"
                self._fail(FaultKind.HOOK_DELETES, hook, _NAME, message)
        self.store.delete(identity)

    def _write(self, manifest: Manifest, origin: Origin, stored: Stored | None) -> None:
        """Create an object, or update `stored`, and store it even if the server would refuse it."""
        is_known = stored and stored.origin in (Origin.CRDS_FOLDER, Origin.HOOK, Origin.RELEASE)
        old = stored.manifest if stored and is_known else None
        is_changed = not old or old.body != manifest.body
        if self.applies:
            self.outcome.faults += apply_faults(manifest, old, self.store)
        elif old:
            self.outcome.faults += patch_faults(manifest, old, self.store)
        # Helm 3 sends no empty patch.
        for refusal in (
            refusals(manifest, stored and stored.manifest, self.store) if is_changed or self.applies else ()
        ):
            self.outcome.faults.append(refusal_fault(manifest, refusal, self._step, self._new_quotas))
        self.outcome.writes.append(Write(manifest, old, self.store.crd_of(manifest)))
        if manifest.kind == "ResourceQuota" and is_changed:
            self._new_quotas.add(manifest)
        self.store.put(manifest, origin)

    def _already_exists(self, manifest: Manifest, stored: Stored, unless: str = "") -> None:
        maker = {
            Origin.HOOK: "a hook has left it behind",
            Origin.RELEASE: "the release has it as an ordinary object",
            Origin.CRDS_FOLDER: "`crds/` has it too",
            Origin.KUBERNETES: "Kubernetes makes it",
        }.get(stored.origin, "the cluster has it")
        if stored.origin is Origin.KUBERNETES and not manifest.hooks:
            unless = _QUICKER
        elif stored.origin in (Origin.DECLARED, Origin.ASSUMED):
            unless = "it is absent until the release is installed"
        elif stored.may_expire and self.outcome.command == "upgrade":
            unless = "the Job has expired by then"
        message = f"Helm 3 can't create {manifest.ref}, which already exists: {maker}"
        self.outcome.faults.append(Fault(FaultKind.ALREADY_EXISTS, manifest, _NAME, message, unless))

    def _fail(self, kind: FaultKind, manifest: Manifest, path: FieldPath, message: str) -> None:
        self.outcome.faults.append(Fault(kind, manifest, path, message))


def _serves(crd: Manifest | None, manifest: Manifest) -> bool:
    return crd is not None and any(
        each.api_version == manifest.api_version for each in crd_resources(crd.body)
    )


def _spec(crd: Manifest) -> object:
    return without_nulls(crd.body.get("spec"))
