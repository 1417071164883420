import shlex

from harness.helm.program import Helm, find_helm


def test_helm_speaks_english_whatever_the_locale(each_helm, tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    done = find_helm().run(["template", "--no-such-flag"], tmp_path)
    assert done.stderr == "Error: unknown flag: --no-such-flag\n"


def test_a_shell_wrapper_has_nothing_to_say_about_the_locale(each_helm, tmp_path):
    helm, wrapper = find_helm(), tmp_path / "helm"
    wrapper.write_text(f'#!/usr/bin/env bash\nexec {shlex.quote(str(helm.path))} "$@"\n')
    wrapper.chmod(0o755)
    done = Helm(wrapper, helm.version).run(["version", "--short"], tmp_path)
    assert (done.stdout.strip(), done.stderr) == (helm.version, "")
