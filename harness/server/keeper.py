"""Runs programs in a folder until its parent says stop or exits, then ends them and removes the folder.

This is a script, and imports nothing from the package. Each line of its standard input is a command as a
JSON list, and an empty line lets go. So does the end of the parent, even by SIGKILL, with no handler there.
"""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path


def keep(folder: Path) -> None:
    parent = os.getppid()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    commands: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()

    def listen() -> None:
        with open(0, "rb", buffering=0) as lines:
            while line := lines.readline().strip():
                commands.put(json.loads(line))
        commands.put(None)

    threading.Thread(target=listen, daemon=True).start()
    children: dict[subprocess.Popen[bytes], Path] = {}
    try:
        # The parent's forked workers may outlive it, and hold the pipe open.
        while os.getppid() == parent:
            with suppress(queue.Empty):
                if not (command := commands.get(timeout=0.1)):
                    return
                # A log each, so that the last words of the one that ends are its own.
                file = folder / f"log{len(children)}"
                with file.open("wb") as log:
                    child = subprocess.Popen(
                        command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                    )
                    children[child] = file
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
    keep(Path(sys.argv[1]))
