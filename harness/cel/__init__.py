"""CEL as the API server has it for a CRD's `x-kubernetes-validations`.

cel-expr-python parses. It can't take a schema's object types, Kubernetes' opaque types, or durations in its
input, and it doesn't meter cost, so typing and evaluation are done here, from one table of functions.
"""
