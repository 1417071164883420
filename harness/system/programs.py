"""Installs programs from conda-forge into the user's cache."""

import os
import shutil
import sys
from pathlib import Path

from harness.model import HarnessError
from harness.system.folders import cache_folder, writable_cache_folder

CHANNEL = "conda-forge"


def install(package: str, version: str | None, program: str, *, offline: bool = False) -> Path:
    """Return the path of a package's program, installed if need be. `version` is a prefix, as `1.34`."""
    if found := installed(package, version, program):
        return found
    name = _folder_name(package, version)
    prefix = writable_cache_folder("programs") / name
    if found := _program_in(prefix, program):
        return found
    wanted = f"{package} {version}" if version else package
    if offline:
        raise HarnessError(f"{wanted} is not installed, and --offline forbids installing it")
    print(f"helm-harness: installing {wanted} from {CHANNEL} into {prefix}", file=sys.stderr, flush=True)
    # Built aside and renamed, so that a kill or a second run never leaves half an installation.
    draft = prefix.with_name(f".{name}.{os.urandom(6).hex()}")
    try:
        _download(f"{package} {version}.*" if version else package, draft)
        draft.rename(prefix)
    except Exception as error:  # rattler raises many unrelated types
        if not _program_in(prefix, program):
            cause = " ".join(str(error).split())[:300]
            raise HarnessError(f"could not install {wanted} from {CHANNEL}: {cause}") from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    if found := _program_in(prefix, program):
        return found
    raise HarnessError(f"{wanted} from {CHANNEL} holds no {program}")


def installed(package: str, version: str | None, program: str) -> Path | None:
    """Return the program that `install` has put in the cache for just this version, if any."""
    return _program_in(cache_folder() / "programs" / _folder_name(package, version), program)


def _folder_name(package: str, version: str | None) -> str:
    return f"{package}-{version or 'latest'}"


def _program_in(prefix: Path, program: str) -> Path | None:
    places = os.pathsep.join(str(prefix / folder) for folder in ("bin", "Library/bin"))
    found = shutil.which(program, path=places)
    return Path(found) if found else None


def _download(spec: str, prefix: Path) -> None:
    import asyncio

    import rattler

    downloads = writable_cache_folder("downloads")

    async def solve_and_link() -> None:
        records = await rattler.solve(
            [CHANNEL],
            [spec],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)

    asyncio.run(solve_and_link())
