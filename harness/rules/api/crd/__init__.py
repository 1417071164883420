"""Checks CustomResourceDefinitions themselves. Each module yields the faults of one part."""

from collections.abc import Iterator

from harness.model import FieldPath

CrdFaults = Iterator[tuple[FieldPath, str]]
