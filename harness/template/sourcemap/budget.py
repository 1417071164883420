"""Limits the work and the memory that locating one case's findings may take.

A step is about one template node, one value visited or a few dozen characters of text made.
"""

from dataclasses import dataclass

BASE_STEPS = 2_000_000
CHARACTERS_PER_STEP = 32


class BudgetExceeded(Exception):
    """No steps are left."""


@dataclass
class Budget:
    steps: int
    limit_reached: bool = False
    """It is true once the steps ran out, or a value was too large or a recursion too deep to follow."""

    def spend(self, steps: int, characters: int = 0) -> None:
        self.steps -= steps + characters // CHARACTERS_PER_STEP
        if self.steps < 0:
            self.limit_reached = True
            raise BudgetExceeded
