"""Makes a release, with its chart's files, of the objects of a scenario."""

import json
from dataclasses import replace

from harness.kube.manifests import parse_manifests
from harness.model import ChartSource, Cluster, KubeVersion, Release
from harness.rules.registry import builtin_checks, run_checks

FAMILIES = ("install/", "upgrade/", "ref/hook-order")


def files_of(objects):
    return {
        f"{body.get('folder', 'templates')}/{index:02}.yaml": json.dumps(
            {key: value for key, value in body.items() if key != "folder"}
        )
        for index, body in enumerate(objects)
    }


def parsed(files):
    return tuple(each for name, text in files.items() for each in parse_manifests(text, name).manifests)


def release_of(new, old=None, declared=(), helm=4, files=None, **fields):
    texts = files_of(new) | (files or {})
    cluster = Cluster(KubeVersion(34), objects=parsed(files_of(declared)))
    source = ChartSource("web", ".", {}, {}, {name: text.encode() for name, text in texts.items()})
    previous = old and Release(parsed(files_of(old)), cluster, "r", "ns")
    release = Release(
        parsed(files_of(new)), cluster, "r", "ns", previous=previous, source=source, helm_major=helm
    )
    return replace(release, **fields)


def found(release, families=FAMILIES):
    checks = [each for each in builtin_checks() if any(rule.id.startswith(families) for rule in each.rules)]
    return [finding for finding in run_checks(release, checks) if finding.rule.startswith(families)]


def verdicts(release, families=FAMILIES):
    return [finding.rule + "?" * (finding.severity == "warning") for finding in found(release, families)]
