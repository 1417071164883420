"""Applies a test's assertions to the documents that it rendered."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from harness.gocompat.yaml_v3_writer import scalar_text
from harness.model import FieldPath, Json, format_path
from harness.model.paths import dig
from harness.model.spelling import did_you_mean
from harness.unittest.comparisons import (
    COMPARISONS,
    NOTHING,
    CannotCompare,
    Comparison,
    as_selected,
    is_equal,
    search,
    tidied,
)
from harness.unittest.documents import RAW, RenderedDocument
from harness.unittest.helm_errors import RenderError
from harness.unittest.paths import BadPath, PathMatch, find
from harness.unittest.snapshots import is_same, snapshot_of, value_of
from harness.unittest.suite import DocumentSelector, SuiteAssertion

Rendered = Mapping[str, Sequence[RenderedDocument]]


class Mismatch(NamedTuple):
    """Describes one way in which an assertion fails."""

    message: str
    document: RenderedDocument | None = None
    path: FieldPath = ()
    comparison: Comparison | None = None


class SnapshotTaker:
    """Numbers the snapshots of one test, and compares them with the stored ones."""

    def __init__(self, stored: Mapping[int, str], *, updating: bool) -> None:
        self.taken: dict[int, str] = {}
        self._stored, self._updating = stored, updating

    def compare(self, arguments: Json, value: Any) -> Comparison:
        number = len(self.taken) + 1
        text = self.taken[number] = snapshot_of(value)
        wanted, unwanted = arguments.get("matchRegex"), arguments.get("notMatchRegex")
        if wanted and not search(wanted, text):
            return Comparison(False, "match", text, wanted)
        if unwanted and search(unwanted, text):
            return Comparison(False, "have no match for", text, unwanted)
        stored = self._stored.get(number, text)
        if wanted or unwanted or self._updating or is_same(stored, text):
            return Comparison(True, f"match snapshot {number}", value)
        return Comparison(False, f"match snapshot {number}", value_of(text), value_of(stored), True)


def select_documents(assertion: SuiteAssertion, rendered: Rendered) -> Rendered:
    """Return the documents to test, by template. Raises CannotCompare or BadPath."""
    names = sorted(rendered if assertion.templates is None else assertion.templates)
    selector, index = assertion.selector, assertion.document_index
    if not (selector and selector.skip_empty_templates):
        for name in names:
            if name not in rendered:
                advice = did_you_mean(name, rendered)
                raise CannotCompare(f"{name} does not exist, or the suite does not select it{advice}")
    if selector:
        return _by_selector(selector, {name: rendered.get(name, ()) for name in names})
    if index is None:
        return {name: rendered[name] for name in names}
    for name in names:
        if not 0 <= index < len(rendered[name]):
            raise CannotCompare(f"{name} has no document {index}: it renders {len(rendered[name])}")
    return {name: [rendered[name][index]] for name in names}


def _by_selector(selector: DocumentSelector, rendered: Rendered) -> Rendered:
    def fits(document: RenderedDocument) -> bool:
        found = _values_at(document, selector.path)
        return any(selector.value is None or is_equal(selector.value, match.value) for match in found)

    wanted = selector.path if selector.value is None else f"{selector.path}: {scalar_text(selector.value)}"
    selected = {name: list(filter(fits, documents)) for name, documents in rendered.items()}
    for name, documents in selected.items():
        if not documents and not selector.skip_empty_templates:
            raise CannotCompare(f"no document of {name} has {wanted}")
    if (count := sum(map(len, selected.values()))) > 1 and not selector.match_many:
        raise CannotCompare(f"{count} documents have {wanted}: select one, or set `matchMany`")
    return {name: documents for name, documents in selected.items() if documents}


def check_output(
    assertion: SuiteAssertion, rendered: Rendered, snapshots: SnapshotTaker, *, may_skip: bool = False
) -> list[Mismatch] | None:
    """Return how the assertion fails on a render that succeeded, or None if it is skipped."""
    if assertion.kind == "failedTemplate" and not assertion.negated:
        return [Mismatch("expected the render to fail, but it succeeded")]
    try:
        selected = select_documents(assertion, rendered)
        if not selected and may_skip:
            return None
        return [
            mismatch
            for name, documents in (selected or {"the suite": ()}).items()
            for mismatch in _check_template(
                assertion, name, documents, len(rendered.get(name, ())), snapshots
            )
        ]
    except (CannotCompare, BadPath) as error:
        return [Mismatch(str(error))]


def check_error(assertion: SuiteAssertion, error: RenderError) -> list[Mismatch]:
    """Return how the assertion fails on a render that failed."""
    if assertion.kind != "failedTemplate" or assertion.name != "failedTemplate":
        return [Mismatch(f"the render failed: {error.text}")]
    message, pattern = assertion.arguments["errorMessage"], assertion.arguments["errorPattern"]
    if message and pattern:
        return [Mismatch("it takes `errorMessage` or `errorPattern`, not both")]
    is_partial = (error.template or "_").rpartition("/")[2].startswith("_")
    if not is_partial and error.template not in (assertion.templates or [error.template]):
        return [Mismatch(f"another template failed: {error.text}")]
    holds = error.matches(pattern) if pattern else not message or error.says(message)
    comparison = Comparison(holds, "match" if pattern else "be", error.cause, message or pattern)
    return list(_judge(assertion, comparison, "the error"))


def _check_template(
    assertion: SuiteAssertion,
    name: str,
    documents: Sequence[RenderedDocument],
    total: int,
    snapshots: SnapshotTaker,
) -> Iterator[Mismatch]:
    kind, arguments = assertion.kind, assertion.arguments
    if kind == "hasDocuments":
        count, wanted = len(documents) if arguments["filterAware"] else total, arguments["count"] or 0
        yield from _judge(
            assertion, Comparison(count == wanted, "be", count, wanted), f"the number of documents of {name}"
        )
    elif kind == "failedTemplate":
        return
    elif not documents:
        # Of all assertions, only a snapshot holds for no documents.
        if assertion.negated == kind.startswith("matchSnapshot"):
            yield Mismatch(f"{name} renders no document")
    elif kind == "containsDocument":
        yield from _contains_document(assertion, name, documents)
    else:
        for document in documents:
            yield from _check_document(assertion, document, snapshots)


def _check_document(
    assertion: SuiteAssertion, document: RenderedDocument, snapshots: SnapshotTaker
) -> Iterator[Mismatch]:
    kind, arguments = assertion.kind, assertion.arguments
    compare = (
        snapshots.compare if kind.startswith("matchSnapshot") else COMPARISONS.get(kind.removesuffix("Raw"))
    )
    if compare is None:
        key = "kind" if kind == "isKind" else "apiVersion"
        actual = document.body.get(key)
        yield from _judge(
            assertion,
            Comparison(actual == arguments["of"], "be", actual, arguments["of"]),
            key,
            document,
            (key,),
        )
    elif kind.endswith("Raw"):
        # For a document that is no text, Go prints this.
        text = tidied(str(document.body.get(RAW, "<nil>")))
        yield from _judge(assertion, compare(arguments, text), "the text", document)
    elif kind == "lengthEqual" and (arguments["paths"] or arguments["count"] is None):
        yield from _same_lengths(assertion, document)
    else:
        matches = _values_at(document, arguments["path"])
        if not matches and not assertion.negated:
            yield Mismatch(
                f"nothing is at {arguments['path']}", document, _nearest(document, arguments["path"])
            )
        for path, value in matches:
            subject = format_path(path) or "the document"
            try:
                yield from _judge(assertion, compare(arguments, value), subject, document, path)
            except CannotCompare as error:
                yield Mismatch(f"can't test {subject}: {error}", document, path)


def _values_at(document: RenderedDocument, path: str) -> list[PathMatch]:
    return [PathMatch(at, as_selected(value)) for at, value in find(document.body, path)]


def _nearest(document: RenderedDocument, path: str) -> FieldPath:
    """Return the place of the longest start of the path that selects something."""
    for end in range(len(path) - 1, 0, -1):
        try:
            if path[end] in ".[" and (found := find(document.body, path[:end])):
                return found[0].path
        except BadPath:
            continue
    return ()


def _judge(
    assertion: SuiteAssertion,
    comparison: Comparison,
    subject: str,
    document: RenderedDocument | None = None,
    path: FieldPath = (),
) -> Iterator[Mismatch]:
    if comparison.holds == assertion.negated:
        message = f"expected {subject} {'not ' * assertion.negated}to {comparison.claim}"
        yield Mismatch(message, document, path, comparison)


def _contains_document(
    assertion: SuiteAssertion, name: str, documents: Sequence[RenderedDocument]
) -> Iterator[Mismatch]:
    given = assertion.arguments

    def fits(body: dict[Any, Any]) -> bool:
        typed = all(body.get(key, given[key]) == given[key] for key in ("kind", "apiVersion"))
        return typed and all(given[key] in ("", dig(body, "metadata", key)) for key in ("name", "namespace"))

    holds = (any if given["any"] else all)(fits(document.body) for document in documents)
    wanted = " ".join(filter(None, (given[key] for key in ("apiVersion", "kind", "namespace", "name"))))
    paths = ("apiVersion",), ("kind",), ("metadata", "namespace"), ("metadata", "name")
    actual = [
        " ".join(str(dig(each.body, *path)) for path in paths if dig(each.body, *path)) for each in documents
    ]
    subject = f"{'some' if given['any'] else 'every'} document of {name}"
    yield from _judge(assertion, Comparison(holds, "be", actual, wanted), subject)


def _same_lengths(assertion: SuiteAssertion, document: RenderedDocument) -> Iterator[Mismatch]:
    paths, count = list(map(str, assertion.arguments["paths"] or ())), assertion.arguments["count"]
    if assertion.arguments["path"] or not paths:
        raise CannotCompare("it needs either `path` and `count`, or `paths`")
    lengths = {}
    for path in paths:
        values = [match.value for match in _values_at(document, path)]
        if not all(isinstance(value, list) for value in values) or not (values or assertion.negated):
            raise CannotCompare(f"no list is at {path}")
        lengths[path] = len(values[-1]) if values else 0
    holds = len({*lengths.values(), *([] if count is None else [count])}) == 1
    comparison = Comparison(holds, "have the same length", lengths, NOTHING if count is None else count)
    yield from _judge(assertion, comparison, "the lists", document)
