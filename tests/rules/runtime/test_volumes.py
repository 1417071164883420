from dataclasses import replace

import pytest

from harness.rules.runtime.volumes import unmounted_volumes
from tests.rules.objects import workload
from tests.rules.runtime.support import as_text, verdicts
from tests.support import release
from tests.template.sources import source

VOLUME = "volumes: [{name: cache, emptyDir: {}}]"
TEMPLATE = """
    volumeMounts:
      {{- if .Values.metrics }}
      - name: cache
      {{- end }}
    volumes:
      {{- if or .Values.metrics .Values.tracing.enabled }}
      - name: cache
      {{- end }}
"""


@pytest.mark.parametrize(
    ("subject", "reported"),
    [
        (workload(pod=VOLUME), True),
        (workload(kind="StatefulSet", spec="volumeClaimTemplates: [{metadata: {name: data}}]"), True),
        (workload(pod="volumes: [{name: tls, secret: {secretName: made-elsewhere}}]"), False),
        (workload("volumeDevices: [{name: cache, devicePath: /d}]", VOLUME), False),
        (workload(pod=f"{VOLUME}, initContainers: [{{name: i, volumeMounts: [{{name: cache}}]}}]"), False),
        (workload(pod=VOLUME, pod_meta="annotations: {sidecar.istio.io/inject: 'true'}"), False),
        (workload("volumeMounts: [{name: cahce, mountPath: /c}]", VOLUME), False),
    ],
)
def test_a_volume_that_nothing_mounts(subject, reported):
    assert verdicts(subject) == ["warning runtime/unmounted-volume"] * reported


@pytest.mark.parametrize(("values", "count"), [({"tracing": {"enabled": True}}, 1), ({"other": True}, 0)])
def test_the_volume_of_a_mount_that_is_off_counts_only_if_the_case_asks_for_it(values, count):
    subject = release(as_text([workload(pod=VOLUME)]), source=source(TEMPLATE), values=values)
    rendered = tuple(replace(each, file="web/templates/main.yaml") for each in subject.manifests)
    assert len(list(unmounted_volumes.run(replace(subject, manifests=rendered)))) == count
