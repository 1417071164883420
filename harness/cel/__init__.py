"""Parses, type-checks and evaluates CEL as the API server does for a CRD's `x-kubernetes-validations`.

No Python library takes a schema's object types or Kubernetes' opaque types, or meters cost. So typing and
evaluation are done here, from one table of functions.
"""
