import argparse
import json
from dataclasses import asdict
from pathlib import Path

from harness.cli.output import show
from harness.cli.selection import selection_from
from harness.commands.rules import described_rules, tested_examples
from harness.plan.planner import config_for
from harness.report.rule_reference import example_results, explanation, listing, markdown_reference


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="?", metavar="ID", help="a rule to explain, or a pattern such as 'ref/*'")
    add("--test", action="store_true", help="run the examples that policies carry")
    add("--config", type=Path, metavar="FILE", help="config file to use (default: the nearest harness.yaml)")
    add(
        "--format", choices=["text", "json", "markdown"], default="text", help="output format (default: text)"
    )


def run(arguments: argparse.Namespace) -> int:
    config = config_for(selection_from(arguments))
    if arguments.test:
        results = tested_examples(config, arguments.id)
        as_json = json.dumps({"version": 1, "examples": [result._asdict() for result in results]}, indent=2)
        show(f"{as_json}\n" if arguments.format == "json" else example_results(results))
        return int(any(result.problem for result in results))
    rules = described_rules(config, arguments.id)
    if arguments.format == "json":
        print(json.dumps({"version": 1, "rules": [asdict(rule) for rule in rules]}, indent=2))
    elif arguments.format == "markdown":
        show(markdown_reference(rules))
    else:
        show(explanation(rules[0]) if rules[0].id == arguments.id else listing(rules))
    return 0
