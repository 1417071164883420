"""Maps a render to what Argo CD does with it, which is to apply the same objects on every sync."""

from harness.lifecycle.revision import BEFORE_CREATION, Hook, SortedRender
from harness.model import Manifest
from harness.model.paths import dig_text

_HOOK = "argocd.argoproj.io/hook"
_PHASES = {
    **dict.fromkeys(("PreSync", "pre-install", "pre-upgrade"), ("pre-install", "pre-upgrade")),
    **dict.fromkeys(("Sync", "PostSync", "post-install", "post-upgrade"), ("post-install", "post-upgrade")),
}


def as_argo_syncs(render: SortedRender) -> SortedRender:
    """Return the render with `crds/` as ordinary objects, and with hooks that run on every sync."""
    everything = [*render.crds, *render.objects, *(hook.manifest for hook in render.hooks)]
    own = [
        Hook(each, tuple(_listed(each, _HOOK)), 0, "", ()) for each in everything if _HOOK in each.annotations
    ]
    # One hook of Argo CD's own switches Helm's off. Hooks of one weight are applied together, by kind.
    hooks = [
        hook._replace(events=_events(hook), name="", policies=(BEFORE_CREATION,))
        for hook in own or render.hooks
    ]
    objects = [each for each in (*render.crds, *render.objects) if _HOOK not in each.annotations]
    return SortedRender([], hooks, objects)


def sync_options(manifest: Manifest) -> list[str]:
    return _listed(manifest, "argocd.argoproj.io/sync-options")


def _events(hook: Hook) -> tuple[str, ...]:
    return tuple(dict.fromkeys(event for each in hook.events for event in _PHASES.get(each, ())))


def _listed(manifest: Manifest, annotation: str) -> list[str]:
    return [item.strip() for item in dig_text(manifest.annotations, annotation).split(",")]
