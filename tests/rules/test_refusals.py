"""Every rule of the families that model the API server has an example and a near miss, compared with it."""

import http.client
import ssl

import pytest

from harness.gocompat.yaml import load
from harness.rules.api import server
from harness.rules.registry import all_rules
from harness.server.builds import CERTIFICATE_FILE
from tests.custom_resources import REFUSALS, crd, ruled, stream, widget
from tests.real_server import judge, verdict
from tests.rules.api.examples import build, read_examples
from tests.support import findings

INTEGER = "{type: integer}"
NEEDS_A = "{type: object, required: [a], properties: {a: {type: integer}}}"
GROWS = crd(ruled(INTEGER, "self >= oldSelf"))
BUDGET = "kind: PodDisruptionBudget, apiVersion: policy/"
FLOW = "kind: FlowSchema, spec: {priorityLevelConfiguration: {name: a}}, apiVersion: flowcontrol.apiserver.k8s.io/"
CLAIM = build("PersistentVolumeClaim", "")


def versions(*names):
    """The first is stored."""
    only = crd(INTEGER)["spec"]["versions"][0]
    return crd(INTEGER, versions=[{**only, "name": name, "storage": name == names[0]} for name in names])


def objects_of(schema, *specs):
    return [[crd(schema), widget(spec)] for spec in specs]


def each_of(base, *variants):
    return [[build(base, fields)] for fields in variants]


# The release that fires, the near miss, and the previous release of both, if there is one.
EXAMPLES = {
    "api/crd": ([crd(INTEGER, scope="cluster")], [crd(INTEGER, scope="Cluster")]),
    "api/crd-schema": ([crd("{type: array}")], [crd("{type: object}")]),
    "api/crd-cel": ([crd(ruled(INTEGER, "self"))], [crd(ruled("{type: boolean}", "self"))]),
    "api/not-served": each_of("any", BUDGET + "v1beta1", BUDGET + "v1"),
    "api/deprecated": each_of("any", FLOW + "v1beta3", FLOW + "v1"),
    "api/refused-later": each_of(
        "StatefulSet", "template: {spec: {dnsPolicy: Any}}", "template: {spec: {dnsPolicy: Default}}"
    ),
    "schema/unknown-field": each_of("ConfigMap", "stringData: {}", "binaryData: {}"),
    "schema/type": each_of("ConfigMap", "data: {a: yes}", "data: {a: 'yes'}"),
    "schema/format": each_of("Secret", "data: {a: YQ}", "data: {a: YQ==}"),
    "schema/required": objects_of(NEEDS_A, "{a: null}", "{a: 0}"),
    "schema/constraint": objects_of("{type: integer, minimum: 1}", "0", "1"),
    "schema/cel": objects_of(ruled(INTEGER, "self > 0"), "0", "1"),
    "schema/unchecked": objects_of(ruled(INTEGER, "self == 1 || '%x'.format([self]) == 'a'"), "10", "1"),
    "upgrade/immutable": each_of("Secret", "type: example.com/a", "type: Opaque", ""),
    "upgrade/cel-transition": [[GROWS, widget(spec)] for spec in "132"],
    "upgrade/stored-version": ([versions("v2")], [versions("v2", "v1")], [versions("v1")]),
    "upgrade/crd-version-dropped": ([versions("v1")], [versions("v2", "v1")], [versions("v1", "v2")]),
    "upgrade/removed": ([build("Secret", "")], [CLAIM, build("Secret", "")], [CLAIM, build("Secret", "")]),
    "upgrade/renamed": ([{**CLAIM, "metadata": {"name": "other"}}], [CLAIM], [CLAIM]),
}
VERSION = "1.29"


@pytest.mark.parametrize("rule", EXAMPLES)
def test_example_and_near_miss(rule):
    fires, near_miss, *previous = EXAMPLES[rule]
    before = previous[0] if previous else []
    version = "1.34" if rule == "schema/unchecked" else VERSION  # 1.29 has no `format`
    for bodies, expected in (fires, [rule]), (near_miss, []):
        found = findings(stream(*bodies), REFUSALS, version, previous=stream(*before) or None)
        assert [finding.rule for finding in found] == expected
        is_update = (
            before
            and before[-1]["metadata"] == bodies[-1]["metadata"]
            and before[-1]["kind"] == bodies[-1]["kind"]
        )
        answer = verdict(bodies, version, old=before if is_update else None)
        assert answer.accepted == all(finding.severity == "warning" for finding in found), answer.message


def test_the_server_warns_of_the_deprecated_example_too():
    assert [bool(verdict(bodies, VERSION).warnings) for bodies in EXAMPLES["api/deprecated"]] == [True, False]


def test_the_server_refuses_the_pods_of_what_is_refused_later():
    templates = (bodies[0]["spec"]["template"] for bodies in EXAMPLES["api/refused-later"])
    pods = ({**build("Pod", ""), "spec": template["spec"]} for template in templates)
    assert [verdict(pod, VERSION).accepted for pod in pods] == [False, True]


def accepts_text(text):
    address = judge(VERSION).client.address
    context = ssl.create_default_context(cafile=address.folder / CERTIFICATE_FILE)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    connection = http.client.HTTPSConnection("127.0.0.1", address.port, context=context)
    headers = {"Authorization": f"Bearer {address.token}", "Content-Type": "application/yaml"}
    connection.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", text, headers)
    status = connection.getresponse().status
    connection.close()
    return status == 201


def test_yaml_that_does_not_parse():
    for line, expected in ("data: {url: a: b}", ["yaml/syntax"]), ("data: {url: 'a: b'}", []):
        text = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\n{line}"
        assert [finding.rule for finding in findings(text, REFUSALS)] == expected
        assert accepts_text(text) == (not expected)


def test_a_document_with_no_type_has_no_place_on_the_server():
    for line, expected in ("# comment.apiVersion: v1", ["yaml/missing-type"]), ("apiVersion: v1", []):
        text = f"{line}\nkind: ConfigMap\nmetadata: {{name: a}}"
        assert [finding.rule for finding in findings(text, REFUSALS)] == expected
        assert verdict(load(text), VERSION).accepted == (not expected)


def test_no_rule_is_left_out():
    in_tables = {example.rule for example in read_examples()}
    # tests/run/test_server_check.py has these.
    from_the_server = {rule.id for rule in (server.SERVER_SCHEMA, server.SERVER_CREATE, server.SERVER_UPDATE)}
    covered = {*EXAMPLES, *in_tables, *from_the_server, "yaml/syntax", "yaml/missing-type"}
    # Helm's own steps are held to the real Helm instead, in tests/lifecycle/ and tests/engine/.
    of_one_object = {"upgrade/immutable", "upgrade/cel-transition", "upgrade/stored-version"}
    answerable = {rule for rule in all_rules() if rule.startswith(("yaml/", "schema/", "api/"))}
    assert covered >= answerable | of_one_object
