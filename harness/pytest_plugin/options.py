"""pytest's `--harness-*` options, each like the flag of `helm-harness check` with that name."""

import pytest

# Not imported from the planner, which would cost every pytest run the time to load it.
CONFIG_NAMES = ("harness.yaml", "harness.yml")


def add_options(parser: pytest.Parser) -> None:
    add = parser.getgroup("helm-harness").addoption
    add("--harness-update", action="store_true", help="write snapshots, and remove unused ones")
    add(
        "--harness-kube-version",
        action="append",
        default=[],
        metavar="V",
        help="instead of the config's; repeatable",
    )
    add("--harness-helm-version", metavar="V", help="such as 3, 3.19 or 4")
    add("--harness-changed-since", metavar="REF", help="only cases that changes since REF can affect")
    add("--harness-shard", metavar="I/N", help="only part I of N equal parts of the cases")
    add("--harness-fail-on", choices=["error", "warning"], default="error", help="(default: error)")
    add("--harness-server", action="store_true", help="also ask a real kube-apiserver")
    add("--harness-offline", action="store_true", help="never download a program or a dependency")
    add("--harness-no-cache", action="store_true", help="neither read nor write cached renders and results")
    add("--harness-coverage", action="store_true", help="report the template branches that the cases reach")
    add(
        "--harness-min-coverage",
        type=float,
        metavar="PERCENT",
        help="fail below it; implies --harness-coverage",
    )
    add(
        "--harness-report",
        action="append",
        default=[],
        metavar="FORMAT=FILE",
        help="such as sarif=out.sarif; repeatable",
    )
