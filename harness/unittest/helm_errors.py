"""Reads the error of a failed render as `failedTemplate` sees it."""

import re
from typing import NamedTuple

from harness.helm.actions import MARK
from harness.helm.values_schema import SCHEMA_ERROR
from harness.unittest.comparisons import CannotCompare, search

_HELM_4_FRAME = re.compile(r"(?:^|\n)(\S.*:\d+:\d+)\n  (executing .*>:)\n    ")
_PLACED = re.compile(r"(?:execution error at \(|template: )(.+?):(\d+):\d+\)?: (.*)", re.DOTALL)
_BAD_SCHEMA = re.compile(r'^failing loading "|is not valid against metaschema', re.MULTILINE)
_OTHER_VERDICTS = (SCHEMA_ERROR, "invalid release name", "parse error", "type mismatch", "rendering template")


class RenderError(NamedTuple):
    text: str
    """This is the error in the words of Helm 3, which is what suites quote."""
    template: str | None = None
    """This template failed. It is None if none ran, as when the values break their schema."""
    line: int | None = None
    cause: str = ""
    """This is the part of the message that follows the file and line."""
    is_verdict: bool = True
    """This is false if Helm could not load the chart or do its work, which no test can expect."""

    @classmethod
    def parse(cls, message: str) -> "RenderError":
        text = _HELM_4_FRAME.sub(r" template: \1: \2 ", message).strip()
        text = text.replace(":\ntemplate: no template ", ": template: no template ")
        text = re.sub(r'^release name .*": (?=invalid release name)', "", text)
        placed = _PLACED.match(text)
        if placed:
            return cls(text, placed[1], int(placed[2]), placed[3], is_verdict=MARK not in placed[1])
        return cls(
            text, cause=text, is_verdict=text.startswith(_OTHER_VERDICTS) and not _BAD_SCHEMA.search(text)
        )

    def says(self, message: str) -> bool:
        """Tell whether this is the `errorMessage`."""
        return any(message.strip() == reading.strip() for reading in self._readings())

    def matches(self, pattern: str) -> bool:
        """Tell whether this fits an `errorPattern`, which may also be plain text."""
        # Helm's command line drops the line break that ends a message.
        readings = [reading + end for reading in self._readings() for end in ("", "\n")]
        if any(pattern in reading for reading in readings):
            return True
        try:
            return any(search(pattern, reading) for reading in readings)
        except CannotCompare:
            return False

    def _readings(self) -> list[str]:
        """Return each part of the text that helm-unittest may take for the message.

        It drops the first of several lines, and drops Go's `executing ... at <...>` only at some columns.
        """
        if self.template is None:
            return [self.text]
        shortened = re.sub(r"^executing .*?>: ", "", self.cause)
        return [self.cause, shortened, *(rest.lstrip("\n") for rest in self.cause.split("\n", 1)[1:])]
