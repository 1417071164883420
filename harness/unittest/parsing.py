"""Turns the text of a suite file into suites."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, reduce
from pathlib import Path
from typing import Any

from harness.gocompat import yaml_v3
from harness.gocompat.semver import satisfies
from harness.gocompat.yaml import YamlError
from harness.model import Chart, Finding, HarnessError, Json, Severity
from harness.model.paths import merged
from harness.model.spelling import did_you_mean
from harness.rules.unittest import IGNORED_KEY
from harness.system.files import absolute, label
from harness.unittest.assertion_types import ARGUMENTS, NAMES
from harness.unittest.documents import split_documents
from harness.unittest.fields import Fields, UnknownKey
from harness.unittest.suite import DocumentSelector, Provider, RenderInputs, Suite, SuiteAssertion, UnitTest
from harness.unittest.templates import full_name
from harness.unittest.values import as_json, read_values_file, scoped, set_value

FORMAT_VERSION = "1.1.0"
"""This is the helm-unittest version whose format we read, for `skip.minimumVersion`."""


@dataclass(frozen=True)
class SuiteFile:
    """Identifies a file of suites, and the chart or subchart that it tests."""

    chart: Chart
    scope: tuple[str, ...]
    """These subchart names lead from `chart` to the subchart that the file tests."""
    path: Path
    text: str
    is_templated: bool = False

    def template_name(self, written: str) -> str:
        return full_name("/charts/".join((self.chart.name, *self.scope)), written)


class SuiteReader:
    """Reads the suites of one chart, in the order in which helm-unittest runs them."""

    def __init__(self, values_files: tuple[Path, ...] = (), *, strict: bool = False) -> None:
        """Set up a reader. `values_files` follow a suite's own, and `strict` refuses unknown keys."""
        self._values_files, self._strict = values_files, strict
        self._read_values = cache(read_values_file)
        self._ids: Counter[str] = Counter()
        self._kube_version = RenderInputs().kube_version

    def read(self, file: SuiteFile) -> list[Suite]:
        """Return the file's suites, or raise HarnessError."""
        documents = (_parse(text, line, label(file.path)) for line, text in split_documents(file.text))
        parsed = [each for each in documents if each.value is not None]
        if not parsed and file.is_templated:
            raise HarnessError("the template renders no suite", label(file.path))
        return [
            self._suite(Fields(each, label(file.path), each.value), file, number)
            for number, each in enumerate(parsed)
        ]

    def _suite(self, suite: Fields, file: SuiteFile, number: int) -> Suite:
        name, sections = suite.text("suite"), suite.sections("tests")
        if not sections:
            raise suite.error("the suite has no `tests`", "tests")
        if file.is_templated and not name:
            raise suite.error("a templated suite needs a name: add `suite`")
        templates = tuple(map(file.template_name, suite.texts("templates") or ["**"]))
        skipped = _skip_reason(suite.section("skip"))
        tests = tuple(self._test(test, suite, file, templates, skipped) for test in sections)
        snapshot_id = suite.text("snapshotId") or (str(number) if file.is_templated else "")
        if re.search(r"[/\\\0]", snapshot_id):
            raise suite.error("`snapshotId` is part of a file's name, so it can't hold a slash", "snapshotId")
        snapshot = "_".join(filter(None, [file.path.name, snapshot_id]))
        written = (name for section in (suite, *sections) for name in section.texts("values"))
        excluded, include_crds = suite.texts("excludeTemplates"), bool(suite.get("includeCrds", bool))
        values_files = (*(absolute(file.path.parent / name) for name in written), *self._values_files)
        shared = tuple(self._ignored_keys(suite.unknown_keys(skipping="tests"), file))
        return Suite(
            chart=file.chart,
            name=name or file.path.name,
            file=label(file.path),
            snapshot_file=file.path.parent / "__snapshot__" / f"{snapshot}.snap",
            templates=templates,
            excluded=tuple(map(file.template_name, excluded)),
            include_crds=include_crds,
            tests=tuple(replace(test, findings=(*shared, *test.findings)) for test in tests),
            values_files=values_files,
            is_templated=file.is_templated,
        )

    def _test(
        self, test: Fields, suite: Fields, file: SuiteFile, templates: tuple[str, ...], skipped: str | None
    ) -> UnitTest:
        name, sections = test.text("it"), test.sections("asserts")
        if not sections:
            raise test.error("the test has no `asserts`", "asserts")
        single = test.text("template")
        own = tuple(map(file.template_name, test.texts("templates") or filter(None, [single])))
        default = own or (None if any("*" in template for template in templates) else templates)
        index, selector = test.get("documentIndex", int), _selector(test)
        skipped = next(filter(None, [skipped, test.section("skip").text("reason")]), None)
        inputs = _inputs(test, suite, self._kube_version)
        if not skipped:
            # In helm-unittest, a test that names no Kubernetes version has that of the test before it.
            self._kube_version = inputs.kube_version
            inputs = replace(inputs, values=self._values(test, suite, file))
        for section in (test, suite):
            section.allow("set", "values")
        commands = [_command(each.section("postRenderer")) for each in (test, suite)]
        plain_id = f"{label(file.path)}: {name}"
        self._ids[plain_id] += 1
        return UnitTest(
            id=plain_id if self._ids[plain_id] == 1 else f"{plain_id} ({self._ids[plain_id]})",
            name=name,
            line=test.line(),
            inputs=inputs,
            assertions=tuple(_assertion(each, file, default, index, selector) for each in sections),
            post_renderer=commands[0] or commands[1],
            skips_empty_templates=bool(selector and selector.skip_empty_templates),
            skipped=skipped,
            names_version=any(each.section("capabilities").text("minorVersion") for each in (test, suite)),
            findings=tuple(self._ignored_keys(test.unknown_keys(), file)),
        )

    def _values(self, test: Fields, suite: Fields, file: SuiteFile) -> Json:
        def files(section: Fields) -> Iterator[Json]:
            for index, name in enumerate(section.texts("values")):
                if not os.path.isfile(file.path.parent / name):  # noqa: PTH113 - never raises
                    raise section.error(f"no such values file: {name}", "values", index)
                yield self._read_values(file.path.parent / name)

        given = map(self._read_values, self._values_files)
        layers = [*files(suite), *given, *files(test), *_set_values(suite), *_set_values(test)]
        return reduce(merged, (scoped(layer, file.scope) for layer in layers), {})

    def _ignored_keys(self, keys: Iterator[UnknownKey], file: SuiteFile) -> Iterator[Finding]:
        for path, line, known in keys:
            key = str(path[-1])
            # helm-unittest's --strict doesn't look inside an assertion.
            severity = Severity.ERROR if self._strict and "asserts" not in path[:-1] else None
            message = f"`{key}` has no effect here{did_you_mean(key, known)}"
            yield IGNORED_KEY.finding(
                None,
                None,
                message,
                severity=severity,
                file=label(file.path),
                line=None if file.is_templated else line,
            )


def _parse(text: str, line: int, file: str) -> yaml_v3.LocatedDocument:
    padded = "\n" * (line - 1) + text
    try:
        try:
            return yaml_v3.parse(padded)
        except YamlError as error:
            if "unknown escape character" not in error.cause:
                raise
            # helm-unittest lets a regular expression in double quotes keep its single backslashes.
            return yaml_v3.parse(re.sub(r"\\\\?", r"\\\\", padded))
    except YamlError as error:
        raise HarnessError(f"not valid YAML: {error.cause}", file, error.line) from None


def _skip_reason(skip: Fields) -> str | None:
    reason, minimum = skip.text("reason"), skip.text("minimumVersion")
    try:
        if minimum and not satisfies(FORMAT_VERSION, f">={minimum}"):
            return f"it needs helm-unittest {minimum}, and this reads the format of {FORMAT_VERSION}"
    except ValueError:
        raise skip.error(f"{minimum!r} is not a version", "minimumVersion") from None
    return reason or None


def _inputs(test: Fields, suite: Fields, kube_version: tuple[str, str]) -> RenderInputs:
    """Return a test's inputs without its values. What it leaves out comes from its suite."""

    def text(section: str, key: str) -> str:
        return next(filter(None, [each.section(section).text(key) for each in (test, suite)]), "")

    def release(key: str, wanted: type) -> Any:
        return next(
            filter(None, [each.section("release").get(key, wanted) for each in (test, suite)]), wanted()
        )

    own = test.section("capabilities")
    apis = (*own.texts("apiVersions"), *suite.section("capabilities").texts("apiVersions"))
    chart = {"Version": text("chart", "version"), "AppVersion": text("chart", "appVersion")}
    return RenderInputs(
        release_name=text("release", "name") or None,
        namespace=text("release", "namespace") or RenderInputs.namespace,
        revision=release("revision", int),
        upgrade=release("upgrade", bool),
        kube_version=(
            text("capabilities", "majorVersion") or kube_version[0],
            text("capabilities", "minorVersion") or kube_version[1],
        ),
        api_versions=() if own.data.get("apiVersions", ()) is None else apis,
        chart={key: value for key, value in chart.items() if value},
        provider=_provider(test.section("kubernetesProvider"), suite.section("kubernetesProvider")),
    )


def _provider(*sections: Fields) -> Provider | None:
    provider = Provider({}, [])
    for section in sections:
        scheme = section.section("scheme")
        for kind in map(str, scheme.data):
            entry = scheme.section(kind)
            entry.get("gvr", dict)
            if entry.get("should_err") is not None:
                raise entry.error("`should_err` is not supported", "should_err")
            provider.namespaced[kind] = bool(entry.get("namespaced", bool))
        objects = as_json(section.get("objects", list) or [])
        if not all(isinstance(each, dict) for each in objects):
            raise section.error("an item of `objects` must be a map", "objects")
        provider.objects.extend(objects)
    return provider if provider.objects else None


def _set_values(section: Fields) -> Iterator[Json]:
    for key, value in (section.get("set", dict) or {}).items():
        try:
            yield set_value(str(key), value)
        except ValueError as error:
            raise section.error(str(error), "set", key) from None


def _command(post_renderer: Fields) -> tuple[str, ...]:
    command = post_renderer.text("cmd"), *post_renderer.texts("args")
    return command if command[0] else ()


def _selector(owner: Fields) -> DocumentSelector | None:
    fields = owner.section("documentSelector")
    if not fields.text("path"):
        if fields.data and "asserts" not in owner.data:
            raise fields.error("`documentSelector` needs a `path`")
        return None  # That of a test is ignored, and its keys are reported.
    flags = (bool(fields.get(key, bool)) for key in ("matchMany", "skipEmptyTemplates"))
    return DocumentSelector(fields.text("path"), fields.get("value"), *flags)


def _assertion(
    fields: Fields,
    file: SuiteFile,
    templates: tuple[str, ...] | None,
    index: int | None,
    selector: DocumentSelector | None,
) -> SuiteAssertion:
    """Return an assertion. The other arguments are its test's, whose `documentIndex` wins over its own."""
    template, own_index = fields.text("template"), fields.get("documentIndex", int)
    negated, selector = bool(fields.get("not", bool)), _selector(fields) or selector
    names = [key for key in fields.data if key in NAMES]
    if len(names) > 1:
        raise fields.error(f"`{names[0]}` and `{names[1]}` need a list item each", names[1])
    if not names:
        others = [str(path[-1]) for path, *_ in fields.unknown_keys()]
        cause = f"unknown assertion `{others[0]}`{did_you_mean(others[0], NAMES)}" if others else ""
        raise fields.error(cause or "this item names no assertion")
    kind, is_negative = NAMES[names[0]]
    given = fields.section(names[0])
    # helm-unittest takes an assertion's arguments in any case.
    spelled = {key.lower(): key for key in given.data if isinstance(key, str)}
    arguments = {
        key: (given.text(written) if wanted is str else given.get(written, wanted))
        for key, wanted in ARGUMENTS[kind].items()
        for written in [spelled.get(key.lower(), key)]
    }
    if kind == "matchSnapshot":
        arguments |= {
            key: given.section(key).text("pattern").strip() for key in ("matchRegex", "notMatchRegex")
        }
    index = own_index if index is None else index
    return SuiteAssertion(
        name=names[0],
        kind=kind,
        negated=negated != is_negative,
        arguments=arguments,
        line=fields.line(),
        templates=(file.template_name(template),) if template else templates,
        document_index=None if index == -1 else index,
        selector=selector,
    )
