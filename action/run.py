"""The main step of action.yml: check, diff, annotate, write the job summary and comment."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from comment import MAX_CHARACTERS, NotPosted, PullRequest

# Room for the comment's marker and for the line that points at the job summary.
_SPARE = 400


def main() -> int:
    env = os.environ
    token = env.pop("INPUT_TOKEN", "")  # Helm and the charts have no use for it.
    folder = Path(env["RUNNER_TEMP"], f"helm-harness-{os.urandom(4).hex()}")
    folder.mkdir()
    common = arguments("args")
    pull_request = json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")

    status, text = reports(["check", *common, *arguments("check-args")], folder / "check")
    texts = [text]
    if base := env.get("INPUT_BASE") or (pull_request and fetched(pull_request["base"]["ref"])):
        diff_status, text = reports(["diff", f"--base={base}", *common], folder / "diff")
        # `check` has failed already for every other finding of the diff.
        if diff_status == 2 or env.get("INPUT_FAIL_ON_UPGRADE") != "false":
            status = max(status, diff_status)
        texts.insert(0, text)

    append(env["GITHUB_STEP_SUMMARY"], "\n".join(texts))
    append(env["GITHUB_OUTPUT"], f"reports={folder}\n")
    if pull_request and env.get("INPUT_COMMENT", "true") == "true":
        target = PullRequest(env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"], pull_request["number"], token)
        try:
            target.keep_comment(env.get("INPUT_COMMENT_KEY", ""), comment_text(texts))
        except NotPosted as reason:
            print(f"::notice title=helm-harness::The report is in the job summary only, as {reason}.")
    return status


def arguments(name: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", ""))
    except ValueError as error:
        print(f"::error title=helm-harness::The input `{name}` can't be split into words: {error}")
        sys.exit(2)


def reports(command: list[str], stem: Path) -> tuple[int, str]:
    """Run a command that logs, annotates and writes its reports. Returns its status and the Markdown."""
    markdown, html = stem.with_suffix(".md"), stem.with_suffix(".html")
    outputs = ["--format=markdown", f"--output={markdown}", "--format=html", f"--output={html}"]
    outputs += ["--format=text", "--format=github"]
    # -P: a folder named harness in the pull request must not stand in for the tool.
    status = subprocess.run([sys.executable, "-P", "-m", "harness", *command, *outputs]).returncode
    if status in (0, 1) and markdown.exists():
        return status, markdown.read_text(encoding="utf-8")
    return 2, f"**helm-harness {command[0]}** could not run: see the job's log.\n"


def fetched(branch: str) -> str:
    """The base branch's name here. A default checkout is one commit deep, which has no merge base."""
    asked = subprocess.run(["git", "rev-parse", "--is-shallow-repository"], capture_output=True, text=True)
    if asked.stdout.strip() == "true":
        refspec = f"+refs/heads/{branch}:refs/remotes/origin/{branch}"
        subprocess.run(["git", "fetch", "--quiet", "--no-tags", "--unshallow", "origin", refspec])
    return f"origin/{branch}"


def comment_text(texts: list[str]) -> str:
    whole = "\n".join(texts)
    if len(whole.encode()) <= MAX_CHARACTERS - _SPARE:
        return whole
    return f"{texts[0]}\nThe report of `helm-harness check` did not fit here: it is in the job summary.\n"


def append(file: str, text: str) -> None:
    with Path(file).open("a", encoding="utf-8") as stream:
        stream.write(text)


if __name__ == "__main__":
    sys.exit(main())
