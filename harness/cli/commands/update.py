import argparse
from pathlib import Path

from harness.cli.options import add_run_arguments, add_snapshots_argument, session_from
from harness.cli.output import show
from harness.cli.progress import progress_bar
from harness.cli.selection import add_selection_arguments
from harness.commands.update import UpdateSummary, update, update_baseline
from harness.report.terminal import paint, printable
from harness.report.wording import count
from harness.system.files import label

_CONFIGURED = object()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_run_arguments(parser)
    add_snapshots_argument(parser)
    add = parser.add_argument
    add(
        "--baseline",
        type=Path,
        nargs="?",
        const=_CONFIGURED,
        dest="new_baseline",
        metavar="FILE",
        help="write no snapshots, but accept today's findings in FILE (default: the one harness.yaml names)",
    )
    add("--pack", action="append", metavar="NAME", help="with --baseline: turn on a bundled policy pack")


def run(arguments: argparse.Namespace) -> int:
    with session_from(arguments) as session, progress_bar("Updating", len(session.plan.cases)) as advance:
        if file := arguments.new_baseline:
            file, accepted = update_baseline(session, None if file is _CONFIGURED else file, advance)
            text, failed = f"{printable(label(file))} accepts {count(accepted, 'finding')}.\n", False
        else:
            done = update(session, advance)
            text, failed = _summary(done), bool(done.failures)
    show(text)
    return int(failed)


def _summary(done: UpdateSummary) -> str:
    lines = [
        *(f"{paint('wrote  ', 'green')}  {printable(name)}" for name in done.written),
        *(f"{paint('removed', 'yellow')}  {printable(name)}" for name in done.removed),
        *(f"{paint('FAIL   ', 'red')}  {printable(f'{one.case}: {one.failure}')}" for one in done.failures),
        *(
            f"{paint('warning', 'yellow')}  {printable(f'the mask for {mask.path} matches nothing')}"
            for mask in done.idle_masks
        ),
        f"{count(done.cases, 'case')} stored: "
        f"{count(len(done.written), 'file')} written, {len(done.removed)} removed.",
    ]
    if done.failures:
        lines.append(
            f"{count(len(done.failures), 'case')} did not render, and kept any snapshot from before."
        )
    return "\n".join(lines) + "\n"
