"""Each script is also given to the real Bash, which must agree."""

import shutil
import subprocess

import pytest

from harness.languages.shell import shell_fault

FAULTY = {
    "until [ -f /a ]; do sleep 1; doneserve --once": 1,
    "echo a\nif true; then\n  echo b\n": 3,
    "echo a\nfi\n": 2,
    "echo a\n}\n": 2,
    "if true; then\n  # switched off\nfi\n": 1,
    "if a; then b\nelse\nfi\n": 2,
    "for a in b; do\ndone\n": 1,
    "f() {\n}\n": 1,
    "f() {local a\n}\n": 1,
    'echo a\necho "b\n': 2,
    "prepare &&\n": 1,
    "serve --a \\\n\n  && b\n": 3,
    "serve \\ \n  | tee log\n": 2,
    "a;;\n": 1,
    "serve --user <nil>": 1,
    "if [ a = b ] then echo; fi": 1,
    "echo $(date": 1,
    "if a; then\ncat <<EOF\nb\nEOFfi": 4,
    "if a; then\n  cat <<EOF\n  b\n  EOF\nfi\n": 4,
}
SOUND = [
    "for name do echo $name; done",
    "for name in ; do echo $name; done",
    "[ == a ] || echo ${a##*[/:]} ${#b[@]} $(( (1 << 2) + 16#f ))",
    "cat <<-'EOF' | tee a\n\tfi \"\n\tEOF\necho done",
    'a="$(cat <<EOF\nit\'s\nEOF\n)"',
    "case $a in\n  ?*' '?* | b) ;;\n  *) exit 2 ;;\nesac",
    'n=$(($1 + 0)) 2>/dev/null && test "$n" = "$1"',
    "sh -c 'cat <<EOF\na\nEOF'",
    "ls | grep -v ^packages$",
    "if a; then\n  b | c | d -s\nelif e >/dev/null 2>&1; then\n  f\nfi",
    'echo "a `gettext \'b\'`" # it\'s \N{CHECK MARK}\nargs=(\n  a\n  "b"\n)',
    "while read -r a; do :; done < <(ls); [[ $a =~ ^(b|c)$ ]] && { d; }",
    "echo '<<EOF'; echo fi",
]


@pytest.mark.parametrize(("script", "line"), FAULTY.items())
def test_a_fault_is_found_at_its_line(script, line):
    assert shell_fault(script).line == line


@pytest.mark.parametrize("script", SOUND)
def test_a_sound_script_has_no_fault(script):
    assert shell_fault(script) is None


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_agrees():
    def refuses(script):
        return bool(subprocess.run(["bash", "-n"], input=script.encode(), capture_output=True).returncode)

    assert [script for script in (*FAULTY, *SOUND) if refuses(script)] == list(FAULTY)


@pytest.mark.parametrize("unit", [")", "a=(", "a|"])
def test_text_that_would_take_the_parser_minutes_is_left_alone(unit):
    assert shell_fault(unit * 20_000) is None


@pytest.mark.parametrize("unit", ["(", "if a; then ", "cat <<A ", "\0\ud800$("])
def test_deep_nesting_and_odd_characters_do_not_crash(unit):
    fault = shell_fault(unit * 2000)
    assert fault is None or fault.line == 1
