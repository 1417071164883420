"""Has Helm pull a chart into the cache, with the user's credentials and no `helm repo add`."""

import json
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from harness.chart.dependencies import CHART_NAME
from harness.chart.files import unpack
from harness.chart.references import find_in_mirror, without_password
from harness.gocompat import yaml
from harness.helm.dependencies.network import age_of, is_loopback, unreachable
from harness.helm.program import Helm
from harness.model import ChartReference, HarnessError, Json
from harness.model.paths import dig_list, dig_text
from harness.system.files import read_bytes, read_text, write_atomically
from harness.system.folders import locked, writable_cache_folder
from harness.system.processes import ProcessStopped
from harness.system.store import digest

_EXACT = re.compile(r"=?v?\d+\.\d+\.\d+([-+][\w.+-]+)?")
_NO_TLS = re.compile("HTTP response to HTTPS client|does not look like a TLS handshake")
_RANGE_SECONDS = 24 * 3600
_INDEX_SECONDS = 600
_FAILURE_SECONDS = 60
_BUILD_IT = "run once with a network so that it is cached, give a --mirror, or run `helm dependency build`"


class Unavailable(Exception):
    """Says why one dependency can't be had, and what to do about it."""

    def __init__(self, cause: str, hint: str) -> None:
        super().__init__(cause, hint)
        self.cause, self.hint = cause, hint


# Every case of a chart asks again, and every chart of a repository.
_failures: dict[object, tuple[float, Unavailable]] = {}


class Downloader:
    """Fetches charts from repositories, and keeps their archives in the cache."""

    def __init__(
        self,
        helm: Path,
        repositories: Mapping[str, str],
        offline: bool,
        scratch: Path,
        mirror: Path | None = None,
    ) -> None:
        """`repositories` has the URLs of those that charts name as `@name`. Workers share `scratch`."""
        self.helm = Helm(helm, "")
        self._repositories = repositories
        self._offline = offline
        self._scratch = scratch
        self._mirror = mirror

    def announce(self, text: str) -> None:
        """Print a note once in a run, although each of its processes builds the chart."""
        with suppress(FileExistsError):
            (self._scratch / f"said-{digest(text)}").touch(exist_ok=False)
            print(f"helm-harness: {text if text.isprintable() else ascii(text)}", file=sys.stderr, flush=True)

    def mirrored(self, reference: ChartReference) -> Path | None:
        """Return the folder or archive in the mirror that stands in for a chart."""
        return find_in_mirror(self._mirror, reference) if self._mirror else None

    def archive(self, reference: ChartReference) -> Path:
        """Return the chart's archive, or its stand-in from the mirror. Raises Unavailable.

        A version is fetched once, and a range once a day.
        """
        if mirrored := self.mirrored(reference):
            return mirrored
        url = self._url_of(reference.url or reference.repository)
        folder = writable_cache_folder("dependencies") / digest(url)[:32]
        archive = folder / f"{digest(reference.name, reference.version)[:32]}.tgz"
        lifetime = float("inf") if _EXACT.fullmatch(reference.version) else _RANGE_SECONDS
        if age_of(archive) < lifetime:
            return archive
        try:
            if self._offline:
                raise Unavailable(f"--offline forbids fetching it from {without_password(url)}", _BUILD_IT)
            with _remembering_failure(folder):
                if why := unreachable(url, folder / "timed-out"):
                    raise Unavailable(f"{without_password(url)} can't be reached ({why})", _BUILD_IT)
            folder.mkdir(exist_ok=True)
            with locked(folder), _remembering_failure(archive):
                if age_of(archive) >= lifetime:
                    write_atomically(archive, self._pull(reference, url, folder))
        except Unavailable:
            if not archive.is_file():
                raise
        except OSError as error:
            raise HarnessError(f"cannot keep a dependency here: {error.strerror}", folder) from None
        return archive

    def _url_of(self, repository: str) -> str:
        url = repository
        if alias := re.fullmatch(r"(?:@|alias:)(.*)", repository):
            added = (dig_text(entry, "url") for entry in self._added if entry["name"] == alias[1])
            if not (url := self._repositories.get(alias[1]) or next(added, "")):
                hint = (
                    f"give its URL under `repositories:` in harness.yaml, or `helm repo add {alias[1]} URL`"
                )
                raise Unavailable(f"no repository is called {alias[1]}", hint)
        # Any other scheme would have Helm run a plugin on a stranger's say-so.
        if not url.startswith(("http://", "https://", "oci://")):
            cause = f"{without_password(url)} is not a file://, http(s):// or oci:// repository"
            raise Unavailable(cause, "run `helm dependency build` in the chart")
        return url.rstrip("/")

    @cached_property
    def _added(self) -> list[Json]:
        """Return the repositories of `helm repo add`, which hold the user's credentials."""
        path = _repository_config(self.helm)
        try:
            listed = dig_list(yaml.load(read_text(path)), "repositories") if path.is_file() else []
        except yaml.YamlError as error:
            raise HarnessError(error.cause, path, error.line) from None
        return [entry for entry in listed if dig_text(entry, "name")]

    def _pull(self, reference: ChartReference, url: str, folder: Path) -> bytes:
        if not CHART_NAME.fullmatch(reference.name):
            raise Unavailable("that is not a chart's name", "correct the dependency's name")
        self.announce(f"downloading {reference} from {without_password(url)}")
        with tempfile.TemporaryDirectory(prefix="helm-harness-") as temporary:
            work = Path(temporary)
            pull = ["pull", f"--version={reference.version}"]
            if reference.url:
                self._run(["pull", "--", url], url, work)
            elif url.startswith("oci://"):
                self._pull_oci([*pull, f"{url}/{reference.name}"], url, work)
            else:
                self._pull_http(pull, reference, url, folder, work)
            try:
                data = read_bytes(next(work.glob("*gz"), work / reference.name))
                unpack(data, reference.name)
            except HarnessError as error:
                raise Unavailable(
                    f"what {without_password(url)} sent is of no use: {error.cause}", _BUILD_IT
                ) from None
            return data

    def _pull_oci(self, pull: list[str], url: str, work: Path) -> None:
        try:
            self._run(pull, url, work)
        except Unavailable as failure:
            if not is_loopback(url) or not _NO_TLS.search(failure.cause):
                raise
            self._run([*pull, "--plain-http"], url, work)

    def _pull_http(
        self, pull: list[str], reference: ChartReference, url: str, folder: Path, work: Path
    ) -> None:
        flags = [f"--repository-cache={folder}"]
        name = next(
            (entry["name"] for entry in self._added if dig_text(entry, "url").rstrip("/") == url), None
        )
        if name is None:
            name = "repository"
            (work / "repositories.yaml").write_text(
                json.dumps({"repositories": [{"name": name, "url": url}]})
            )
            flags.append(f"--repository-config={work / 'repositories.yaml'}")
        pull = [*pull, *flags, "--", f"{name}/{reference.name}"]
        index = folder / f"{name}-index.yaml"
        # An index can be tens of megabytes, and many charts share one.
        if age_of(index) < _INDEX_SECONDS:
            with suppress(Unavailable):
                self._run(pull, url, work)
                return
        with _remembering_failure(folder):
            index.unlink(missing_ok=True)
            self._run(["repo", "update", *flags, "--", name], url, work)
        self._run(pull, url, work)

    def _run(self, arguments: list[str], url: str, work: Path) -> None:
        try:
            done = self.helm.run_with_credentials(arguments, work)
        except ProcessStopped as stopped:
            raise Unavailable(f"Helm {stopped} on {without_password(url)}", _BUILD_IT) from None
        # Helm 3 succeeds when it fails to update a repository.
        update = re.search(r"Unable to get an update .*\n\s*(.*)", done.stdout + done.stderr)
        if done.status or update:
            said = without_password(
                " ".join((update[1] if update else done.stderr.rpartition("Error: ")[2]).split())
            )
            said = re.sub(r"\.? \(try 'helm repo update'\)", "", said)[:300]
            raise Unavailable(
                f"Helm could not fetch it from {without_password(url)}: {said}", _hint(said, url)
            )


def _hint(said: str, url: str) -> str:
    if re.search(r"\b40[13]\b|unauthorized|denied|credential", said, re.IGNORECASE):
        login = "helm registry login" if url.startswith("oci:") else "helm repo add --username"
        return f"give Helm your credentials with `{login}`"
    return "check the chart's name, version and repository"


def _repository_config(helm: Helm) -> Path:
    try:
        return Path(helm.run(["env", "HELM_REPOSITORY_CONFIG"], Path.cwd()).stdout.strip())
    except ProcessStopped as stopped:
        raise HarnessError(f"`helm env` {stopped}") from None


@contextmanager
def _remembering_failure(subject: object) -> Iterator[None]:
    if subject in _failures and time.monotonic() - _failures[subject][0] < _FAILURE_SECONDS:
        raise _failures[subject][1].with_traceback(None)
    try:
        yield
    except Unavailable as failure:
        _failures[subject] = time.monotonic(), failure
        raise
