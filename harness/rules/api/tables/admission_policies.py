"""Checks admission policies and their bindings."""

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.expressions import admission_expression
from harness.rules.api.relations import at_least_one, distinct, exactly_one, requires, unique
from harness.rules.api.table import each, of
from harness.rules.api.tables.webhooks import failure_policy, match_policy
from harness.rules.api.values import (
    at_most,
    dns_subdomain,
    form,
    must,
    one_of,
    path_segment,
    qualified_name,
    required,
)

_IDENTIFIER = Syntax("a CEL identifier", "[_a-zA-Z][_a-zA-Z0-9]*", "use letters, digits and '_'")
_API_VERSION = Syntax(
    "an apiVersion",
    rf"(?:(?:{names.is_dns_subdomain.pattern})?/)?{names.is_dns1035_label.pattern}",
    "write it like v1 or apps/v1",
)
_not_blank = must(ids.REQUIRED, str.strip, "is blank")
_one_line = must(ids.INVALID_VALUE, lambda text: "\n" not in text.strip(), "may not hold line breaks")
_CONDITION = required, _not_blank, admission_expression("bool")

TABLE = (
    of("admissionregistration.MatchCondition", name=(required, qualified_name), expression=_CONDITION),
    of("admissionregistration.MatchResources", matchPolicy=match_policy),
    of("admissionregistration.NamedRuleWithOperations", resourceNames=(each(path_segment), distinct)),
    of(
        "admissionregistration.ValidatingAdmissionPolicySpec "
        "admissionregistration.MutatingAdmissionPolicySpec",
        failurePolicy=failure_policy,
        matchConstraints=(required, requires("resourceRules")),
        matchConditions=(at_most(64), unique("*.name")),
    ),
    of(
        "admissionregistration.ValidatingAdmissionPolicySpec",
        at_least_one("validations", "auditAnnotations"),
        auditAnnotations=(at_most(20), unique("*.key")),
    ),
    of(
        "admissionregistration.Validation",
        expression=_CONDITION,
        message=(_not_blank, _one_line),
        messageExpression=(_not_blank, admission_expression("string")),
        reason=one_of("Forbidden", "Invalid", "RequestEntityTooLarge"),
    ),
    of(
        "admissionregistration.Variable",
        name=(required, form(_IDENTIFIER)),
        expression=(required, _not_blank, admission_expression()),
    ),
    of(
        "admissionregistration.AuditAnnotation",
        key=(required, form(names.is_label_value)),
        valueExpression=(required, _not_blank, admission_expression("string", "null_type")),
    ),
    of(
        "admissionregistration.ParamKind",
        apiVersion=(required, form(_API_VERSION)),
        kind=(required, form(names.is_dns1035_label, read=str.lower)),
    ),
    of(
        "admissionregistration.ValidatingAdmissionPolicyBindingSpec "
        "admissionregistration.MutatingAdmissionPolicyBindingSpec",
        policyName=(required, dns_subdomain),
        validationActions=(
            required,
            each(one_of("Deny", "Warn", "Audit")),
            distinct,
            must(
                ids.CONFLICT,
                lambda actions: not {"Deny", "Warn"} <= set(actions),
                "may not both deny and warn",
            ),
        ),
    ),
    of(
        "admissionregistration.ParamRef",
        exactly_one("name", "selector"),
        name=path_segment,
        parameterNotFoundAction=(required, one_of("Allow", "Deny")),
    ),
)
