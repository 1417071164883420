"""Asks git about the repository that the charts are in."""

from pathlib import Path

from harness.model import HarnessError
from harness.system import processes


def git(folder: Path, *arguments: str) -> str:
    try:
        done = processes.run(["git", "-C", folder, *arguments])
    except processes.ProcessStopped as stopped:
        raise HarnessError(f"git {arguments[0]} {stopped}") from None
    if done.status:
        raise HarnessError(f"git {arguments[0]} failed: {done.stderr.strip().removeprefix('fatal: ')}")
    return done.stdout


def top_folder(folder: Path) -> Path:
    return Path(git(folder, "rev-parse", "--show-toplevel").rstrip("\n"))


def merge_base(folder: Path, ref: str) -> str:
    """Return the commit where HEAD left `ref`."""
    shallow = git(folder, "rev-parse", "--is-shallow-repository").strip() == "true"
    try:
        commit = git(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}").strip()
        return git(folder, "merge-base", commit, "HEAD").strip()
    except HarnessError:
        if shallow:
            raise HarnessError(
                f"this clone is shallow and does not reach {ref}: run `git fetch --unshallow origin "
                "'+refs/heads/*:refs/remotes/origin/*'`, or give actions/checkout `fetch-depth: 0`"
            ) from None
        raise HarnessError(f"{ref} is not a commit that shares history with HEAD: is it fetched?") from None


def changed_files(folder: Path, ref: str) -> list[Path]:
    """Return the files that differ between the merge base and the working tree, untracked files included."""
    top = top_folder(folder)
    names = git(top, "diff", "--name-only", "--no-renames", "-z", merge_base(top, ref), "--")
    names += git(top, "ls-files", "--others", "--exclude-standard", "-z")
    return [top / name for name in names.split("\0") if name]
