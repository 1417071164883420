"""Defines the exceptions whose messages users see."""


class HarnessError(Exception):
    """The harness could not do its job. Front ends print it as one message and exit 2."""

    def __init__(self, cause: str, file: object = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line

    def __str__(self) -> str:
        if self.file is None:
            return self.cause
        return f"{self.file}:{self.line}: {self.cause}" if self.line else f"{self.file}: {self.cause}"


class ChartError(HarnessError):
    """One chart can't be loaded. A check reports that as a finding, and goes on with the other charts."""


class LineError(ValueError):
    """A text can't be parsed. Only the caller knows its file."""

    def __init__(self, cause: str, line: int) -> None:
        super().__init__(cause, line)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}"
