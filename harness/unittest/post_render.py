"""Pipes a test's output through its `postRenderer`."""

import re
import subprocess
from collections.abc import Sequence

from harness.helm.program import limits
from harness.model import HarnessError

# Post-renderers for helm-unittest keep this comment, which says whose documents follow.
_HEADER = "---\n#### file: "
MERGED_FILE = "manifest.yaml"
"""The output gets this name if a post-renderer drops the comments that name the templates."""


def post_render(command: Sequence[str], outputs: dict[str, str]) -> dict[str, str]:
    """Return the outputs as the command changes them, or raise HarnessError."""
    text = "".join(f"{_HEADER}{name}\n{outputs[name].strip()}\n" for name in sorted(outputs))
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=limits().seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise HarnessError(f"the post-renderer {command[0]} can't be run: {error}") from None
    if done.returncode:
        raise HarnessError(f"the post-renderer {command[0]} failed: {done.stderr.strip()}")
    first, *parts = re.split(f"{_HEADER}(.*)\n", done.stdout)
    if leading := re.search(f"{_HEADER[4:]}(.*)\n", first):
        parts = [leading[1], first, *parts]  # A YAML writer may leave out the first `---`.
    return dict(zip(parts[::2], parts[1::2], strict=True)) or {MERGED_FILE: done.stdout}
