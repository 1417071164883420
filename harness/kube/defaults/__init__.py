"""Gives an object as the API server validates it: decoded, defaulted and without its gated fields."""

from harness.kube.defaults.decoder import decode
from harness.model import Json, Manifest


def with_defaults(manifest: Manifest, minor: int) -> Json:
    """Return a copy of the object with the server's defaults, in which every value has its schema's type.

    The copy lacks nulls, empty lists and maps, zero values that mean "unset", unknown or wrongly typed
    fields, fields whose feature is off by default, and `status`. What the server allocates (cluster IPs, node
    ports, a Job's selector) is not added. Of a custom resource only `metadata` is touched.
    """
    return decode(manifest, minor).body
