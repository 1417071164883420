"""Applies Flux's post-renderers to Helm's output."""

import json
from dataclasses import replace

from harness.helm.kustomize import Kustomize, KustomizeFailed, NoKustomize
from harness.kube.manifests import parse_manifests
from harness.model import Json, RenderRequest, RenderResult
from harness.model.render import FailureKind, Output, RenderFailure


def post_render(request: RenderRequest, rendered: RenderResult, kustomize: Kustomize) -> RenderResult:
    """Return the render with each of the request's kustomizations applied in turn."""
    outputs = rendered.outputs
    try:
        for kustomization in request.deployer.post_renderers if outputs else ():
            outputs = _post_rendered(outputs, kustomization, kustomize)
    except NoKustomize as error:
        note = f"The postRenderers of {request.chart.label} were not applied: {error}"
        return replace(rendered, notes=(*rendered.notes, note))
    except KustomizeFailed as error:
        failure = RenderFailure(FailureKind.POST_RENDERER, f"a postRenderer fails: {error}")
        return replace(rendered, outputs=(), failure=failure)
    return replace(rendered, outputs=outputs)


def _post_rendered(
    outputs: tuple[Output, ...], kustomization: Json, kustomize: Kustomize
) -> tuple[Output, ...]:
    """Apply one kustomization. A template whose objects stay the same keeps its text, and so its lines."""
    parsed = {f"{n}.yaml": parse_manifests(output.text).manifests for n, output in enumerate(outputs)}
    # Helm gives a post-renderer neither crds/ nor hooks.
    files = {
        name: "\n---\n".join(json.dumps(each.body) for each in parsed[name] if not each.hooks).encode()
        for name, output in zip(parsed, outputs, strict=True)
        if "/templates/" in output.name
    }
    built = kustomize.build(files, kustomization | {"resources": list(files)})

    def changed(name: str, output: Output) -> Output:
        bodies = [body for file, body in built if file == name] + [
            each.body for each in parsed[name] if each.hooks
        ]
        if name not in files or all(each.body in bodies for each in parsed[name]):
            return output
        return output._replace(text="".join(f"---\n{json.dumps(body, indent=1)}\n" for body in bodies))

    return tuple(map(changed, parsed, outputs))
