import pytest

from tests.rules.objects import workload
from tests.rules.runtime.support import expected, reported, verdicts

NON_ROOT = "securityContext: {runAsNonRoot: true}"


@pytest.mark.parametrize(
    ("container", "pod", "severity"),
    [
        ("securityContext: {runAsUser: 0}", NON_ROOT, "error"),
        (NON_ROOT, "securityContext: {runAsUser: 0}", "error"),
        ("", f"{NON_ROOT}, initContainers: [{{name: i, securityContext: {{runAsUser: 0}}}}]", "error"),
        ("image: 'busybox:1.36'", NON_ROOT, "warning"),
        ("image: 'busybox:1.36', securityContext: {runAsUser: 1}", NON_ROOT, None),
        ("image: example.com/busybox", NON_ROOT, None),
        ("securityContext: {runAsUser: 0, runAsNonRoot: false}", NON_ROOT, None),
        ("securityContext: {runAsUser: 1}", "securityContext: {runAsNonRoot: true, runAsUser: 0}", None),
        ("securityContext: {runAsUser: 0}", f"{NON_ROOT}, nodeSelector: {{kubernetes.io/os: windows}}", None),
        (
            "securityContext: {windowsOptions: {runAsUserName: ContainerAdministrator}}",
            f"{NON_ROOT}, os: {{name: windows}}",
            "error",
        ),
    ],
)
def test_root_under_run_as_non_root(container, pod, severity):
    assert verdicts(workload(container, pod)) == expected(severity, "runtime/root-user")


def scripted(container, volume="configMap: {name: s}", mount="mountPath: /s", pod=""):
    return workload(
        f"{container}, volumeMounts: [{{name: v, {mount}}}]", f"volumes: [{{name: v, {volume}}}], {pod}"
    )


RUN = "command: [/s/run.sh]"
USER = f"{RUN}, securityContext: {{runAsUser: 1, runAsGroup: 1}}"


@pytest.mark.parametrize(
    ("subject", "severity"),
    [
        (scripted(RUN), "error"),
        (scripted(RUN, "secret: {secretName: s, defaultMode: 0440}"), "error"),
        (scripted(RUN, "projected: {sources: [{configMap: {name: s}}]}"), "error"),
        (scripted(RUN, mount="mountPath: /s/run.sh, subPath: a"), "error"),
        (scripted("command: [./run.sh], workingDir: /s"), "error"),
        (scripted("command: [sh, -c], args: ['A=1 exec /s/run.sh']"), "error"),
        (scripted("livenessProbe: {exec: {command: [/s/alive]}}"), "error"),
        (scripted("lifecycle: {preStop: {exec: {command: [/s/stop.sh]}}}"), "warning"),
        (scripted("command: [sh, -c, '/s/run.sh; serve']"), "warning"),
        (scripted(USER, "configMap: {name: s, defaultMode: 0750}"), "error"),
        (
            scripted(USER, "configMap: {name: s, defaultMode: 0750}", pod="securityContext: {fsGroup: 1}"),
            None,
        ),
        (scripted(RUN, "configMap: {name: s, defaultMode: 0700}"), None),
        (scripted(RUN, "configMap: {name: s, items: [{key: a, path: run.sh, mode: 0755}]}"), None),
        (scripted(RUN, "emptyDir: {}"), None),
        (scripted(RUN, mount="mountPath: /s/conf"), None),
        (scripted("command: [sh, /s/run.sh]"), None),
        (scripted("args: [/s/run.sh]"), None),
        (scripted("command: [bash, -c, '. /s/env.sh; a=(/s/app.conf); serve']"), None),
    ],
)
def test_a_mounted_script_needs_its_mode(subject, severity):
    assert verdicts(subject) == expected(severity, "runtime/script-mode")


def test_the_mode_is_shown_in_octal():
    (finding,) = reported(scripted(RUN))
    assert finding.message == "container 'main' runs /s/run.sh, but its mode 0644 lets nobody execute it"
