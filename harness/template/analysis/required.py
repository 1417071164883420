"""Finds the values that a chart demands and that a case does not give."""

from harness.chart.tree import chart_tree, enabled_tree, final_values
from harness.model import ChartSource, Json
from harness.template.analysis.conditions import Condition, Fact, Junction, Not, ValuePath, dotted, negate
from harness.template.analysis.evaluation import evaluate, is_true_of, value_at
from harness.template.analysis.schema import ValuesSchema
from harness.template.analysis.usage import analyse, switches

Choice = tuple[ValuePath, ...]
"""A choice lists values of which any one will do."""

_BLANKS: tuple[object, ...] = (None, "", [], {})


def values_to_give(source: ChartSource, given: Json) -> list[list[str]]:
    """Return the keys, as `--set` spells them, that `required`, `fail` and the schemas still ask for.

    Each inner list holds alternatives. A demand whose condition the analysis can't decide is left out.
    """
    tree = enabled_tree(source, given)
    values = final_values(tree, given)
    # Helm takes a subchart whose condition is unset as enabled, which its value alone does not tell.
    enabled = {node.scope for node in tree.walk()}
    decided = {
        Fact("true", path): node.scope in enabled
        for node in chart_tree(source).walk()
        if node.dependency
        for path in switches(node.dependency, node.scope[:-1])
    }

    def answer(fact: Fact) -> bool | None:
        return decided[fact] if fact in decided else is_true_of(fact, value_at(values, fact.path))

    def is_blank(choices: list[Choice]) -> bool:
        return all(value_at(values, path) in _BLANKS for choice in choices for path in choice)

    def changes(condition: Condition, wanted: bool) -> list[Choice]:
        if evaluate(condition, answer) is not (not wanted) or isinstance(condition, bool):
            return []
        if isinstance(condition, Not):
            return changes(condition.part, not wanted)
        if not isinstance(condition, Junction):
            return [(condition.path,)]
        ways = [way for part in condition.parts if (way := changes(part, wanted))]
        if condition.every is wanted:
            return [choice for way in ways for choice in way]
        # Filling in a blank is what the author had in mind, more than switching the feature off.
        ways = [way for way in ways if is_blank(way)] or ways[-1:]
        if any(len(way) > 1 for way in ways):
            return ways[-1]
        return [tuple(dict.fromkeys(path for way in ways for path in way[0]))] if ways else []

    found: list[Choice] = []
    for site, needs in analyse(source).demands:
        if evaluate(site.guard, answer) is True:
            stated = changes(negate(site.local_guard) if needs is False else needs, True)
            found += stated or (changes(negate(site.guard), True) if needs is False else ())
    for node in tree.walk():
        missing = ValuesSchema(node.source).missing(value_at(values, node.scope))
        found += [((*node.scope, *path),) for path in missing]
    single = {choice[0] for choice in found if len(choice) == 1}
    kept = (choice for choice in found if len(choice) == 1 or single.isdisjoint(choice))
    return [[dotted(path) for path in choice] for choice in dict.fromkeys(kept) if all(choice)]
