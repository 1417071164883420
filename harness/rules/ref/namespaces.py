"""Reports two objects that belong together but land in different namespaces."""

from collections.abc import Iterator

from harness.model import FieldPath, Finding, Manifest, Release, Severity, format_path
from harness.rules.index.user_names import user_names
from harness.rules.rule import Rule

NAMESPACE = Rule(
    "ref/namespace",
    Severity.ERROR,
    "An object is looked for in one namespace, but lies in another. It is a warning if installing the "
    "release into another namespace would mend it.",
    "take both namespaces from the same helper or value",
    "kind: Deployment      # metadata.namespace: {{ .Values.namespaceOverride }}\n"
    "---\n"
    "kind: ConfigMap       # mounted by it, but with no metadata.namespace",
)

_OWN_NAMESPACE = ("metadata", "namespace")


def wrong_namespace(
    release: Release,
    source: Manifest,
    path: FieldPath,
    namespace_path: FieldPath | None,
    wanted: str,
    target: Manifest,
    *,
    target_in_use: bool = False,
) -> Iterator[Finding]:
    """Report that `source` looks in namespace `wanted` and misses `target`, on the object to move."""
    actual = release.namespace_of(target)
    message = (
        f"{source.ref} looks in namespace {wanted!r} ({format_path(path)}), "
        f"but {target.ref} is in namespace {actual!r}"
    )
    unwritten = not target.namespace or not (namespace_path or source.namespace)
    if release.name is None and unwritten:
        hint = "write the namespace on both objects; as they are, it depends on where they are applied"
        stray = source if target.namespace else target
        yield NAMESPACE.finding(stray, _OWN_NAMESPACE, message, hint=hint, severity=Severity.WARNING)
    elif target_in_use and wanted != release.namespace:
        # The namespace that the user chose may hold an object of the same name.
        if not (namespace_path and wanted in release.derived(user_names)):
            yield NAMESPACE.finding(
                source, namespace_path or _OWN_NAMESPACE, message, severity=Severity.WARNING
            )
    else:
        moves = actual == release.namespace and not (namespace_path and target.namespace)
        stray, at = (target, _OWN_NAMESPACE) if moves else (source, namespace_path or _OWN_NAMESPACE)
        yield misplaced(release, stray, at, message, wanted, actual)


def misplaced(release: Release, stray: Manifest, path: FieldPath, message: str, *ends: str) -> Finding:
    """Return the finding, as a warning if the chart fixes one namespace and may be meant for that one."""
    fixed = [end for end in ends if end != release.namespace]
    unchosen = release.name is not None and release.namespace == "default"
    if unchosen and len(fixed) == 1 and fixed[0] not in release.derived(user_names):
        hint = (
            f"{NAMESPACE.remedy}; if the chart is only for {fixed[0]}, check it with --namespace {fixed[0]}"
        )
        return NAMESPACE.finding(stray, path, message, hint=hint, severity=Severity.WARNING)
    return NAMESPACE.finding(stray, path, message)
