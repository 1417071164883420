"""Format 1, byte for byte. Users have these files in git, so a change here needs a new format number."""

from textwrap import dedent

from harness.snapshot.layout import CaseKey, from_files, to_files
from harness.snapshot.masks import mask_objects
from harness.snapshot.secrets import fingerprint
from harness.snapshot.serializer import canonical_json


def test_the_fingerprint_is_the_one_that_the_manual_describes():
    # openssl kdf -keylen 3 -kdfopt digest:SHA256 -kdfopt pass:hunter22 -kdfopt salt:helm-harness:password \
    #   -kdfopt iter:10000 PBKDF2
    assert fingerprint("password", "hunter22") == "<secret:9dab88>"


def test_the_files():
    def case(port):
        secret = {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": "db"},
            "data": {"password": "aHVudGVyMjI="},
        }
        config = {
            "kind": "ConfigMap",
            "metadata": {"name": "web", "labels": None},
            "data": {"ini": f"port={port}\npw=hunter22\n"},
        }
        return sorted(map(canonical_json, mask_objects([secret, config], [secret, config])))

    snapshot = {
        CaseKey(name, version): case(80) for name in ("defaults", "ha") for version in ("1.30", "1.34")
    }
    snapshot[CaseKey("ha", "1.34")] = case(81)
    header = "helm-harness-snapshot: 1  # written by `helm-harness update`"
    texts = {
        "cases.yaml": """
            cases:
              defaults: ["1.30", "1.34"]
              ha: ["1.30", "1.34"]
            files:
              - configmap.web.yaml
              - secret.db.yaml
            """,
        "configmap.web.yaml": """
            ---
            cases:
              defaults: all
              ha: ["1.30"]
            object:
              kind: ConfigMap
              metadata:
                name: web
              data:
                ini: |
                  port=80
                  pw=<secret:9dab88>
            ---
            cases:
              ha: ["1.34"]
            object:
              kind: ConfigMap
              metadata:
                name: web
              data:
                ini: |
                  port=81
                  pw=<secret:9dab88>
            """,
        "secret.db.yaml": """
            ---
            cases: all
            object:
              apiVersion: v1
              kind: Secret
              metadata:
                name: db
              data:
                password: <secret:9dab88>
            """,
    }
    files = {name: (header + dedent(text)).encode() for name, text in texts.items()}
    assert to_files(snapshot) == files
    assert from_files(files, "web") == snapshot
