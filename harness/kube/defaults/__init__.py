"""An object as the API server holds it when validation starts: decoded, defaulted, gated fields dropped."""

from harness.kube.defaults.decoder import Decoded, decode
from harness.model import Json, Manifest

__all__ = ["Decoded", "decode", "with_defaults"]


def with_defaults(manifest: Manifest, minor: int) -> Json:
    """A copy of the object in which what is present is set, and all has the type that the schema says.

    Gone are nulls, empty lists and maps, zero values that mean "unset", unknown or wrongly typed fields,
    fields whose feature is off by default, and `status`. What the server allocates (cluster IPs, node
    ports, a Job's selector) is not added. Of a custom resource only `metadata` is touched.
    """
    return decode(manifest, minor).body
