"""What `--server` adds to the offline findings."""

from harness.engine.server_check import with_server_findings
from harness.kube.crds import crds_by_kind
from harness.rules.registry import builtin_checks, run_checks
from harness.server.pool import ServerPool
from tests.custom_resources import REFUSALS, crd, ruled, stream, widget
from tests.real_server import judge
from tests.rules.api.examples import build
from tests.support import manifests, release

BEYOND_US = "'%x'.format([self]) == '61'"


def found(*bodies, previous=(), offline=True, **fields):
    subject = release(stream(*bodies), previous=stream(*previous) or None, **fields)
    servers = ServerPool(running={(34, False): judge("1.34").client.address})
    findings = with_server_findings(
        servers, subject, run_checks(subject, builtin_checks()) if offline else []
    )
    servers.close()
    return [finding for finding in findings if finding.rule.startswith(REFUSALS)]


def rules(*bodies, **options):
    return [(finding.rule, finding.severity) for finding in found(*bodies, **options)]


def test_the_server_settles_a_rule_that_we_cannot_evaluate():
    definition = crd(ruled("{type: string, maxLength: 9}", BEYOND_US))
    assert rules(definition, widget("b")) == [("api/server-refused", "error")]
    assert rules(definition, widget("a")) == []


def test_the_server_settles_a_transition_that_we_cannot_evaluate():
    definition = crd(ruled("{type: string, maxLength: 9}", f"self == oldSelf || {BEYOND_US}"))
    previous = definition, widget("b")
    assert rules(definition, widget("c"), previous=previous) == [("upgrade/server-refused", "error")]
    assert rules(definition, widget("a"), previous=previous) == []


def test_a_fault_is_reported_once():
    unknown = build("Service", "port: 80")
    assert rules(unknown, offline=False) == [("schema/server-refused", "error")]
    assert rules(unknown) == [("schema/unknown-field", "error")]
    assert rules(build("Service", ""), offline=False) == []


def test_our_servers_address_range_is_not_the_users():
    assert rules(build("Service", "clusterIP: 172.20.0.10")) == []


def test_what_an_upgrade_lets_pass_stays_a_warning():
    old = build("Service", "type: NodePort, ports: [{port: 80, nodePort: 30080}]")
    new = build("Service", "ports: [{port: 80, nodePort: 30080}]")
    assert rules(new, previous=[old]) == [("api/conflicting-fields", "warning")]

    strict, relabelled = (
        crd("{type: integer, minimum: 5}"),
        widget("1", metadata={"name": "w", "labels": {"a": "b"}}),
    )
    assert rules(strict, relabelled, previous=[crd("{type: integer}"), widget("1")]) == [
        ("schema/constraint", "warning")
    ]


def test_another_charts_crd_gives_no_error():
    shipped = crds_by_kind(manifests(stream(crd("{type: integer}"))))
    assert rules(widget("a"), repository_crds=shipped) == [("schema/type", "warning")]


def test_a_struct_that_the_server_quotes_is_left_out():
    old, new = (build("Job", f"template: {{spec: {{hostname: {name}}}}}") for name in ("a", "hunter2"))
    (finding,) = found(new, previous=[old], offline=False)
    assert finding.message == "the API server says: Invalid value: field is immutable"


def test_helm_4s_apply_refuses_what_a_create_takes():
    subject = release(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, secrets: [{name: s}, {name: s}]}"
    )
    servers = ServerPool(running={(34, False): judge("1.34").client.address})
    assert with_server_findings(servers, subject, []) == []
    (finding,) = with_server_findings(servers, subject, [], apply=True)
    assert (finding.rule, finding.path) == ("schema/server-refused", ("secrets",))
