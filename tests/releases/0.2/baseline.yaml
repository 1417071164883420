# Findings that don't fail the run. `helm-harness update --baseline` rewrites this file.
version: 1
findings:
  - {"chart": "shop", "rule": "team/owner", "object": "Secret/demo-shop", "count": 1}
  - {"chart": "shop", "rule": "team/owner", "object": "Secret/other-shop", "count": 1}
