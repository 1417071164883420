"""Runs programs in a folder until its parent lets go, then ends them and removes the folder.

This is a script. Its parent holds its standard input, which closes however the parent ends, even by
SIGKILL, so no signal handler or exit hook has to run there. It imports nothing from the package.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path


def keep(folder: Path, commands: list[list[str]]) -> None:
    released, parent = threading.Event(), os.getppid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())

    def wait_for_parent() -> None:
        os.read(0, 1)
        released.set()

    threading.Thread(target=wait_for_parent, daemon=True).start()
    children: dict[subprocess.Popen[bytes], Path] = {}
    try:
        for index, command in enumerate(commands):
            # A log each, so that the last words of the one that ends are its own.
            file = folder / f"log{index}"
            with file.open("wb") as log:
                child = subprocess.Popen(
                    command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
                children[child] = file
        # The parent's forked workers may outlive it, and hold the pipe open.
        while not released.wait(0.1) and os.getppid() == parent:
            if ended := [file for child, file in children.items() if child.poll() is not None]:
                print(ended[0].read_text(errors="replace")[-2000:], flush=True)
                return
    except OSError as error:
        print(error, flush=True)
    finally:
        for child in children:
            child.kill()
            child.wait()
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    keep(Path(sys.argv[1]), json.loads(sys.argv[2]))
