"""Image references that the API server accepts and the kubelet can't pull."""

from collections.abc import Iterator

from harness.kube.images import image_fault
from harness.model import Finding, Manifest, Severity
from harness.model.paths import dig_text
from harness.rules.flag.lines import command_lines
from harness.rules.rule import Rule, object_check

IMAGE = Rule(
    "flag/image",
    Severity.ERROR,
    "An image reference is malformed, so the pod stays in InvalidImageName. In a flag that passes an image "
    "to an operator, it is a warning.",
    "write [registry/]name[:tag][@sha256:digest], and give an empty part a default like .Chart.AppVersion",
    'image: "example.com/web:{{ .Values.image.tag }}"   # the tag is empty',
)


@object_check(IMAGE)
def images(manifest: Manifest, minor: int) -> Iterator[Finding]:
    for container, line in command_lines(manifest):
        # A blank image is for a controller to fill in; the server judges an empty one.
        image = dig_text(container.body, "image")
        if image.strip() and (fault := image_fault(image)):
            yield IMAGE.finding(
                manifest, (*container.path, "image"), f"image {image!r} is malformed: {fault}"
            )
        for flag in line.flags:
            value = flag.value or ""
            passes_image = (
                flag.name.endswith("image") and flag.known and "/" in value[1:] and "://" not in value
            )
            if (
                passes_image
                and value[0] not in "/.'\""
                and "=" not in value
                and (fault := image_fault(value))
            ):
                message = f"the image in --{flag.name} is malformed: {fault}"
                yield IMAGE.finding(manifest, flag.path, message, severity=Severity.WARNING)
