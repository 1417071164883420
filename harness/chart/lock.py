"""Compares a chart's lock file and its `charts/` folder with the dependencies that it declares."""

import hashlib
import json
import re
from collections.abc import Iterator

from harness.chart.dependencies import LOCAL, Dependency, declared_dependencies, lock_file
from harness.chart.loader import read_mapping
from harness.model import ChartSource, Json
from harness.model.paths import dig_list, dig_map, dig_text

Mismatch = tuple[Dependency | None, str]
"""A mismatch pairs the declared dependency at fault, if any, with a message."""

_HASHED_FIELDS = ("name", "version", "repository", "condition", "tags", "enabled", "import-values", "alias")
_ESCAPED_BY_GO = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}


def vendored_mismatches(source: ChartSource) -> Iterator[Mismatch]:
    """Yield the ways in which `charts/` differs from what `helm dependency build` would put there."""
    declared, locked = declared_dependencies(source.metadata), declared_dependencies(_lock(source))
    vendored = [subchart for subchart in source.subcharts if subchart.vendored]
    for subchart in vendored:
        entries = [dependency for dependency in declared if dependency.name == subchart.name]
        locks = [lock for lock in locked if lock.name == subchart.name]
        holds = f"charts/{subchart.entry} is {subchart.name} {subchart.version}"
        if entries and not any(entry.allows(subchart.version) for entry in entries):
            yield entries[0], f"{holds}, but the chart asks for {entries[0].constraint}"
        elif entries and locks and not any(lock.allows(subchart.version) for lock in locks):
            yield entries[0], f"{holds}, but {lock_file(source.files)} has {locks[0].constraint}"
    names = {dependency.name for dependency in declared}
    was_built = any(subchart.entry.endswith(".tgz") and subchart.name in names for subchart in vendored)
    unavailable = {dependency.position: dependency.message for dependency in source.unavailable}
    for dependency in declared:
        versions = [subchart.version for subchart in vendored if subchart.name == dependency.name]
        namesakes = [other for other in declared if other.name == dependency.name]
        if dependency.position in unavailable and _is_on_disk(dependency):
            yield dependency, f"the chart {unavailable[dependency.position]}"
        elif not any(map(dependency.allows, versions)):
            # A lone chart of the wrong version was reported above.
            taken = any(other.allows(version) for other in namesakes for version in versions)
            if taken or (was_built and not versions):
                yield dependency, f"charts/ holds other dependencies, but not {dependency}"


def lock_mismatches(source: ChartSource) -> Iterator[Mismatch]:
    """Yield the reasons for which `helm dependency build` would call the lock file out of sync."""
    file, lock = lock_file(source.files), _lock(source)
    declared, locked = declared_dependencies(source.metadata), declared_dependencies(lock)
    found: list[Mismatch] = []
    # With nothing declared, nobody builds dependencies.
    if file is None or not declared:
        return
    for dependency in declared:
        versions = [entry.constraint for entry in locked if entry.name == dependency.name]
        if not versions:
            found.append((dependency, f"{file} does not list {dependency.name}"))
        elif dependency.constraint not in versions and not any(map(dependency.allows, versions)):
            message = (
                f"{file} has {dependency.name} {versions[0]}, but the chart asks for {dependency.constraint}"
            )
            found.append((dependency, message))
    for name in sorted({entry.name for entry in locked} - {dependency.name for dependency in declared}):
        found.append((None, f"{file} lists {name}, which the chart does not depend on"))
    stored = dig_text(lock, "digest")
    if not found and re.fullmatch("sha256:[0-9a-f]{64}", stored) and stored not in _digests(source, lock):
        found.append((None, f"the dependencies have changed since {file} was written: its digest differs"))
    yield from found


def _is_on_disk(dependency: Dependency) -> bool:
    return not dependency.repository or dependency.repository.startswith(LOCAL)


def _lock(source: ChartSource) -> Json:
    return read_mapping(source.files.get(lock_file(source.files) or "", b""))


def _digests(source: ChartSource, lock: Json) -> list[str]:
    """Return the digests that Helm accepts in the lock file: its own and, for a v1 chart, Helm 2's."""
    declared = [_as_hashed(entry) for entry in dig_list(source.metadata, "dependencies")]
    locked = [_as_hashed(entry) for entry in dig_list(lock, "dependencies")]
    # Helm hashes the URL that `@name` stands for, which is also what it writes in the lock file.
    resolved = [
        entry | {"repository": twin["repository"]}
        if entry["repository"].startswith(("@", "alias:"))
        else entry
        for entry, twin in zip(declared, locked, strict=False)
    ]
    forms: list[object] = [[resolved + declared[len(resolved) :], locked]]
    if source.metadata.get("apiVersion") != "v2":
        forms.append({"dependencies": declared})
    texts = (json.dumps(form, ensure_ascii=False, separators=(",", ":")) for form in forms)
    return [f"sha256:{hashlib.sha256(text.translate(_ESCAPED_BY_GO).encode()).hexdigest()}" for text in texts]


def _as_hashed(entry: object) -> Json:
    """Return a dependency as Go writes it in JSON: fields in a fixed order, and most empty ones left out."""
    given = {"name": "", "repository": ""} | {key: value for key, value in dig_map(entry).items() if value}
    fields = {key: given[key] for key in _HASHED_FIELDS if key in given}
    for key in fields.keys() & {"name", "version", "repository", "condition", "alias"}:
        text = str(fields[key]).removesuffix(".0") if isinstance(fields[key], float) else str(fields[key])
        fields[key] = re.sub(r"\s", " ", text)
    if "import-values" in fields:
        fields["import-values"] = json.loads(json.dumps(fields["import-values"], sort_keys=True))
    return fields
