"""The real API server's verdict on an object. Each version starts once in a process, when asked."""

import atexit
from functools import cache

from harness.server.judge import Judge
from harness.server.process import Server
from tests.support import manifests


@cache
def judge(version):
    server = Server(int(version.split(".")[1]))
    atexit.register(server.stop)
    return Judge(server.address)


def verdict(subject, version="1.34", *, crds=(), old=None):
    """`.accepted`, `.fields`, `.message`, `.causes`, and `.stored`: the object with the server's defaults.

    `subject`, `old` and `crds` are YAML text, bodies or Manifests, or lists of those. Of several objects in
    `subject` or `old` the last one counts, and CRDs before it in `subject` are installed.
    """
    *before, body = _bodies(subject)
    definitions = [*before, *_bodies(crds)]
    if old is None:
        return judge(version).create(body, definitions)
    previous = _bodies(old)[-1]
    answer = judge(version).update(previous, body, definitions)
    assert answer is not None, (
        f"`old` can't be stored: {judge(version).create(previous, definitions).message}"
    )
    return answer


def _bodies(given):
    if isinstance(given, str):
        given = manifests(given)
    if isinstance(given, list | tuple):
        return [body for item in given for body in _bodies(item)]
    return [getattr(given, "body", given)]


@cache
def control_plane():
    """The address of a control plane for rehearsals, of Kubernetes 1.34."""
    server = Server(34, rehearsing=True)
    atexit.register(server.stop)
    return server.address
