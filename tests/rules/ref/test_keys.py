import pytest

from tests.rules.objects import allowed, make, only, verdicts, workload

LOGIN = make("Secret", "login", "data: {user: YQ==}, stringData: {db-password: b}")
FILES = make("ConfigMap", "files", "data: {app.yaml: ''}")


def reads(key, more="", pod=""):
    return workload(
        f"env: [{{name: A, valueFrom: {{secretKeyRef: {{name: login, key: {key}, {more}}}}}}}]", pod
    )


def mounts(mount="", container="", source=""):
    volumes = f"volumes: [{{name: v, configMap: {{name: files, {source}}}}}]"
    return workload(f"volumeMounts: [{{name: v, mountPath: /etc/app, {mount}}}], {container}", volumes)


def test_a_missing_key():
    assert only("error ref/key", reads("password"), LOGIN).endswith(
        "no key 'password'; it has user, db-password"
    )
    assert "items[0].key" in only("error ref/key", mounts(source="items: [{key: app.yml, path: a}]"), FILES)
    assert verdicts(reads("user"), LOGIN) == verdicts(reads("db-password"), LOGIN) == []
    assert verdicts(reads("password", "optional: true"), LOGIN) == []


@pytest.mark.parametrize(
    "secret",
    [
        make("Secret", "login", "type: kubernetes.io/service-account-token"),
        make("Secret", "login", meta="annotations: {replicator.v1.mittwald.de/replicate-from: a/b}"),
    ],
)
def test_a_controller_fills_the_secret(secret):
    assert verdicts(reads("token"), secret) == []


def test_keys_that_we_cannot_see():
    assert verdicts(reads("password"), declared=[make("Secret", "login")]) == []
    writer = allowed("apiGroups: [''], resources: [secrets], verbs: [patch]")
    pod = reads("password", pod="serviceAccountName: web")
    assert verdicts(pod, make("Secret", "login"), *writer) == []
    assert verdicts(pod, LOGIN, *writer) == ["warning ref/key"]


def test_the_keys_of_an_issued_secret():
    certificate = make("Certificate", "c", "spec: {secretName: login}")
    assert only("error ref/key", reads("ca"), certificate).endswith("it has ca.crt, tls.crt, tls.key")
    assert verdicts(reads("ca.crt"), certificate) == []
    assert (
        verdicts(
            reads("keystore.jks"), make("Certificate", "c", "spec: {secretName: login, keystores: {jks: {}}}")
        )
        == []
    )


def test_sub_paths():
    assert only("error ref/sub-path", mounts("subPath: app.yml"), FILES).endswith("which holds app.yaml")
    assert verdicts(mounts("subPath: app.yaml"), FILES) == []
    renamed = "items: [{key: app.yaml, path: conf/main.yaml}]"
    assert verdicts(mounts("subPath: app.yaml", source=renamed), FILES) == ["error ref/sub-path"]
    assert verdicts(mounts("subPath: conf", source=renamed), FILES) == []
    assert verdicts(mounts("subPath: app.yml"), values="existing: files") == []


def test_files_in_arguments():
    wrong = mounts(container="args: [--config=/etc/app/config.yaml]")
    assert "there is no file /etc/app/config.yaml" in only("warning ref/mounted-file", wrong, FILES)
    assert (
        verdicts(mounts(container="args: [--config=/etc/app/app.yaml, /etc/app, /etc/application/x]"), FILES)
        == []
    )
