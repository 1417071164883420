"""Rewrites the list of modules at the end of docs/architecture.md. Run it with `make docs`."""

from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/architecture.md"
HEADING = "## Every module\n"


def with_index(page: str) -> str:
    package = ROOT / "harness"
    modules = sorted(
        (file.parent.relative_to(package).as_posix(), file.stem) for file in package.rglob("[!_]*.py")
    )
    rows = (
        f"| `{folder}/` | {', '.join(name for _, name in found)} |\n"
        for folder, found in groupby(modules, lambda module: module[0])
    )
    return f"{page.partition(HEADING)[0]}{HEADING}\n| folder | modules |\n|---|---|\n{''.join(rows)}"


if __name__ == "__main__":
    PAGE.write_text(with_index(PAGE.read_text("utf-8")), "utf-8")
