"""Lists the assertions of the suite format, with their arguments and their other names."""

_PATH: dict[str, type] = {"path": str}

ARGUMENTS: dict[str, dict[str, type]] = {
    "contains": _PATH | {"content": object, "count": int, "any": bool},
    "containsDocument": {"kind": str, "apiVersion": str, "name": str, "namespace": str, "any": bool},
    "equal": _PATH | {"value": object, "decodeBase64": bool},
    "equalRaw": {"value": str},
    "exists": _PATH,
    "failedTemplate": {"errorMessage": str, "errorPattern": str},
    "greaterOrEqual": _PATH | {"value": object},
    "hasDocuments": {"count": int, "filterAware": bool},
    "isAPIVersion": {"of": str},
    "isKind": {"of": str},
    "isNullOrEmpty": _PATH,
    "isSubset": _PATH | {"content": object},
    "isType": _PATH | {"type": str},
    "lengthEqual": _PATH | {"paths": list, "count": int},
    "lessOrEqual": _PATH | {"value": object},
    "matchRegex": _PATH | {"pattern": str, "decodeBase64": bool},
    "matchRegexRaw": {"pattern": str},
    "matchSnapshot": _PATH,
    "matchSnapshotRaw": {},
}

_NEGATIONS = {
    "isNotEmpty": "isNullOrEmpty",
    "isNotNullOrEmpty": "isNullOrEmpty",
    "isNotSubset": "isSubset",
    "isNotType": "isType",
    "isNull": "exists",
    "notContains": "contains",
    "notEqual": "equal",
    "notEqualRaw": "equalRaw",
    "notExists": "exists",
    "notFailedTemplate": "failedTemplate",
    "notGreaterOrEqual": "greaterOrEqual",
    "notLengthEqual": "lengthEqual",
    "notLessOrEqual": "lessOrEqual",
    "notMatchRegex": "matchRegex",
    "notMatchRegexRaw": "matchRegexRaw",
}

NAMES = {
    **{kind: (kind, False) for kind in ARGUMENTS},
    **{name: (kind, True) for name, kind in _NEGATIONS.items()},
    "isEmpty": ("isNullOrEmpty", False),
    "isNotNull": ("exists", False),
}
"""This maps each assertion name to its key in ARGUMENTS, and whether it negates that."""
