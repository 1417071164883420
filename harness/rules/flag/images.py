"""Finds image references that the API server accepts and the kubelet can't pull."""

from collections.abc import Iterator

from harness.kube.flags import command_line
from harness.kube.images import image_fault
from harness.model import Finding, Manifest, Severity
from harness.model.paths import dig_text
from harness.rules.index.workloads import containers_of
from harness.rules.rule import Rule, unversioned_check

IMAGE = Rule(
    "flag/image",
    Severity.ERROR,
    "An image reference is malformed, so the pod stays in InvalidImageName. In a flag that passes an image "
    "to an operator, it is a warning.",
    "write [registry/]name[:tag][@sha256:digest], and give an empty part a default like .Chart.AppVersion",
    'image: "example.com/web:{{ .Values.image.tag }}"   # the tag is empty',
)


@unversioned_check(IMAGE)
def images(manifest: Manifest) -> Iterator[Finding]:
    for container in containers_of(manifest):
        # A blank image is for a controller to fill in; the server judges an empty one.
        image = dig_text(container.body, "image")
        if image.strip() and (fault := image_fault(image)):
            message = f"image {image!r} is malformed: {fault}"
            yield IMAGE.finding(manifest, (*container.path, "image"), message)
        for flag in command_line(container).flags:
            value = flag.value or ""
            is_image = "/" in value and value[0] not in "/.'\"" and "://" not in value and "=" not in value
            if flag.name.endswith("image") and flag.known and is_image and (fault := image_fault(value)):
                message = f"the image in --{flag.name} is malformed: {fault}"
                yield IMAGE.finding(manifest, flag.path, message, severity=Severity.WARNING)
