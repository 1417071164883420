"""Implements `rules`, which lists the built-in rules, the policies and the rules of installed packages."""

from harness.engine.rules import installed_checks
from harness.model import HarnessError
from harness.model.patterns import matches
from harness.model.spelling import did_you_mean
from harness.plan.config import Config
from harness.policy.assertions import ASSERTIONS
from harness.policy.examples import ExampleResult, run_examples
from harness.policy.loading import bundled_packs, load_policies
from harness.rules.registry import all_rules
from harness.rules.rule import Rule


def known_rules(config: Config) -> dict[str, Rule]:
    """Return every rule by id, those of opt-in packs included."""
    return all_rules(
        [*load_policies(config.policies, list(bundled_packs())), ASSERTIONS, *installed_checks()]
    )


def described_rules(config: Config, pattern: str | None) -> list[Rule]:
    rules = known_rules(config)
    chosen = [rule for rule in rules.values() if _picks(pattern, rule.id)]
    if not chosen:
        raise HarnessError(f"no rule is called {pattern!r}{did_you_mean(pattern or '', rules)}")
    return chosen


def tested_examples(config: Config, pattern: str | None) -> list[ExampleResult]:
    results = [
        each for each in run_examples(config.policies, list(bundled_packs())) if _picks(pattern, each.rule)
    ]
    if not results:
        raise HarnessError(f"no policy is called {pattern!r}")
    return results


def _picks(pattern: str | None, rule_id: str) -> bool:
    return not pattern or matches(pattern, rule_id) or pattern.rstrip("/") == rule_id.partition("/")[0]
