"""Finds hooks and ordinary pods that wait for each other."""

import re
from collections.abc import Iterator

from harness.kube.flags import command_line
from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig_text
from harness.rules.causes import once_per_cause
from harness.rules.index.calls import calls_of
from harness.rules.index.grants import CREATE, Grants
from harness.rules.index.inventory import Inventory
from harness.rules.index.references import Reference, references
from harness.rules.index.workloads import Workloads, container_texts, runs_on_install
from harness.rules.names import MAX_CANDIDATES, words_in
from harness.rules.rule import Rule, check

HOOK_NEEDS_SERVICE = Rule(
    "runtime/hook-needs-service",
    Severity.WARNING,
    "A pre-install or post-delete hook calls a Service of the release, which does not run at that time.",
    "make it a post-install or pre-delete hook, or do its work in an init container",
    "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: pre-install}\n"
    "# ...with DB_HOST: db, and the release's own StatefulSet behind that Service",
)
WAITS_FOR_HOOK = Rule(
    "runtime/waits-for-hook",
    Severity.WARNING,
    "A pod waits for a post-install hook, which `helm install --wait`, Flux and Argo CD run only once the "
    "pod is ready.",
    "make the hook an ordinary object, or a pre-install hook",
    "initContainers:\n  - command: [kubectl, wait, --for=condition=complete, job/migrate]\n"
    "# ...and Job/migrate is a post-install hook",
)

# Such a container writes a Service's name into a certificate or a webhook, and does not call it.
_MAKES_CERTIFICATES = re.compile(r"cert(?:s|gen|ificates?)?\b|openssl|cfssl|\btls\b|keygen")
_WAITS = re.compile(r"wait|until|while", re.IGNORECASE)
_WAITS_FOR_MIGRATION = re.compile(r"(?:wait|check)[\w-]{0,40}migrat", re.IGNORECASE)


@check(HOOK_NEEDS_SERVICE)
def hooks_that_need_services(release: Release) -> Iterator[Finding]:
    workloads, inventory = release.derived(Workloads), release.derived(Inventory)
    for pod in workloads.pods:
        event = next((each for each in ("pre-install", "post-delete") if each in pod.owner.hooks), None)
        if not event or pod.owner.kind not in ("Job", "Pod"):
            continue
        for call in calls_of(release, pod, in_files=True):
            if not call.service or call.service in inventory.declared:
                continue
            needed = (call.service, *(each.owner for each in workloads.behind(call.service)[:1]))
            absent = [each for each in needed if not each.hooks and each not in inventory.declared]
            about = f"{pod.owner.name} {_text_of(call.container)} {dig_text(call.container.body, 'image')}"
            if absent and (call.port or not _MAKES_CERTIFICATES.search(about)):
                when = "is created only after it ends" if event == "pre-install" else "is gone by then"
                message = f"this {event} hook calls {call.host}, but {absent[0].ref} {when}"
                yield HOOK_NEEDS_SERVICE.finding(pod.owner, call.path, message)
                break


def _text_of(container: Container) -> str:
    return " ".join((dig_text(container.body, "name"), *(text for _, text in container_texts(container))))


def _comes_late(manifest: Manifest) -> bool:
    return "post-install" in manifest.hooks and "pre-install" not in manifest.hooks


@check(WAITS_FOR_HOOK)
def pods_that_wait_for_hooks(release: Release) -> Iterator[Finding]:
    if not any(map(_comes_late, release.manifests)):
        return
    waits = {pod.owner: wait for pod, wait in _needed_objects(release)}
    waits |= {pod.owner: wait for pod, wait in _awaited_jobs(release)}
    consequence = "a post-install hook; under --wait, Helm runs that only once this pod is ready"
    yield from once_per_cause(
        (hook, WAITS_FOR_HOOK.finding(owner, path, f"{words} {hook.ref}, {consequence}"))
        for owner, (path, words, hook) in waits.items()
    )


_Wait = tuple[FieldPath, str, Manifest]


def _awaited_jobs(release: Release) -> Iterator[tuple[Pod, _Wait]]:
    workloads = release.derived(Workloads)
    jobs = [pod for pod in workloads.pods if pod.owner.kind == "Job" and runs_on_install(pod)]
    late = [job.owner for job in jobs if _comes_late(job.owner)][:MAX_CANDIDATES]
    migrates_early = any("migrat" in job.owner.name for job in jobs if job.owner not in late)
    for pod in workloads.long_running if late else ():
        for container in pod.containers:
            text = f"{_text_of(container)} {dig_text(container.body, 'image')}"
            if not _WAITS.search(text):
                continue
            is_init = container not in pod.running_containers
            for job in late:
                for_migration = is_init and "migrat" in job.name and _WAITS_FOR_MIGRATION.search(text)
                if _names_job(container, job) or (for_migration and not migrates_early):
                    words = f"container {dig_text(container.body, 'name')!r} waits for"
                    yield pod, (container.path, words, job)


def _names_job(container: Container, job: Manifest) -> bool:
    """Tell whether the container speaks of jobs, and names this one or selects it by its labels."""
    words = words_in(_text_of(container))
    if not any(word.lower().startswith("job") for word in words):
        return False
    line = command_line(container)
    labels = {f"{key}={value}" for key, value in job.labels.items()}
    selectors = (*line.values("l"), *line.values("selector"))
    attached = (flag.word.text[2:] for flag in line.flags if flag.word.text.startswith("-l"))
    return job.name in words or any(labels >= set(each.split(",")) for each in (*selectors, *attached))


def _needed_objects(release: Release) -> Iterator[tuple[Pod, _Wait]]:
    """Yield the pods that can't start without an object which a post-install hook is, or creates."""
    workloads, inventory = release.derived(Workloads), release.derived(Inventory)
    lasting = {pod.owner: pod for pod in workloads.long_running}
    for reference in release.derived(references):
        pod = lasting.get(reference.source)
        identity = reference.kind, reference.namespace, reference.name
        if not pod or reference.optional or reference.often_external or reference.kind == "Service":
            continue
        if target := inventory.find(*identity):
            versions = [each for each in inventory.named(target.name) if each.kind == target.kind]
            if (
                versions
                and not _is_declared(release, reference)
                and all(map(_comes_late, versions))
                and not inventory.provided(*identity)
            ):
                yield pod, (reference.path, "the pod needs", target)
        elif reference.kind in ("Secret", "ConfigMap") and not inventory.provided(*identity):
            able = release.derived(Grants).pods_that_may(CREATE, f"{reference.kind.lower()}s", identity[1])
            makers = [
                each.owner
                for each in able
                if any(reference.name in words_in(_text_of(container)) for container in each.containers)
            ]
            if makers and all(map(_comes_late, makers)):
                yield pod, (reference.path, f"the pod needs {reference} from", makers[0])


def _is_declared(release: Release, reference: Reference) -> bool:
    return any((each.kind, each.name) == (reference.kind, reference.name) for each in release.cluster.objects)
