"""Provides the public API for hand-written tests and rules. Everything else in `harness` is private."""

from harness.testing.harness import Harness
from harness.testing.objects import Container, Object, Problem
from harness.testing.release import Finding, Release
from harness.testing.rules import rule

__all__ = ["Container", "Finding", "Harness", "Object", "Problem", "Release", "rule"]
