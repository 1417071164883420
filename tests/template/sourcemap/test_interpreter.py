"""The interpreter must write what the real Helm writes."""

import json
import random

import pytest

from harness.template.sourcemap.budget import BASE_STEPS, Budget
from harness.template.sourcemap.builtin_objects import chart_contexts
from harness.template.sourcemap.interpreter import Interpreter
from harness.template.sourcemap.traced_values import ANY_TEXT, ONE_LINE

VALUES = """
list: [b, a, b, ""]
map: {z: 1, a: {deep: true}}
numbers: [1000000, 999999, 0.5, 0.00001, -12345678]
text: "  One two "
"""
EXPRESSIONS = r"""
.Values.numbers
.Values.map
.Values.missing
print .Values.missing 1 2 "a" true
printf "%s-%d-%v-%q-%t 100%%" "a" 1 .Values.list "b\"" true
list (quote .Values.missing) (quote 1 "a\n") (squote "a") (cat "a" 1) (toString 1.5) (toStrings (list 1))
list (trim .Values.text) (upper "a") (lower "A") (title "ab cd") (nospace " a b") (repeat 2 "a")
list (trunc 2 "abc") (trunc -2 "abc") (substr 1 2 "abc") (trimAll "-" "-a-") (trimPrefix "a" "aab")
list (trimSuffix "-" "a--") (replace "a" "b" "aa") (contains "b" "ab") (hasPrefix "a" "ab") (hasSuffix "a" "ab")
list (split "." "a.b") (splitn "." 2 "a.b.c") (splitList "." "a.b") (join "," .Values.list)
list (base "a/b.c") (dir "a/b") (dir "a") (ext "b.c") (b64enc "é") (b64dec "YQ==")
list (regexMatch "^a+$" "aa") (regexFind "[0-9]+" "a12") (regexReplaceAll "(a)(b)" "abab" "${2}-$1")
list (regexSplit "[,;]" "a,b;c" -1) (regexSplit "," "a,b,c" 2) (regexSplit "," "a" 0) (regexSplit "," "" -1)
list (regexFindAll "[0-9]" "1a2b3" -1) (regexFindAll "[0-9]" "1a2b3" 2) (regexQuoteMeta "a.b-[c]")
list (urlquery "a b/é~") (untitle "Ab Cd") (clean "//a/../b/") (println 1 "a") (values (dict "a" 1))
list (addf 0.1 0.2) (subf 1 "0.9") (mulf 1.1 3 2) (divf 1 3) (add 9223372036854775807 0)
list (replace "b" "x" (print "ab" "bc")) (replace "bb" "x" (print "ab" "bc")) (trunc 3 (print "ab" "cd"))
list (dig "a" "deep" 5 .Values.map) (toYaml (dict "a" nil)) (fromJson (toJson .Values.map)) 0x1p-2 'a' "\u00e9\101"
list (or (eq (kebabcase "a") "b") true) (and (eq (kebabcase "a") "a") false)
regexReplaceAllLiteral "\\W+" "a  b" "$1"
list (eq 1 2 1) (ne "a" "b") (lt 1 2) (le 2 2) (gt 1 2) (ge 1 2) (deepEqual (list 1) (list 1))
list (and 1 "") (and 1 2) (or "" 0) (or "" "a") (not 0) (empty (dict)) (all 1 0) (any 1 0) (0 | or "")
list (int "12") (int "x") (int 1.9) (atoi "3") (float64 "1.5") (add 1 "2") (add1 1) (sub 1 2) (mul 2 3)
list (div -7 2) (mod -7 2) (max 1 2) (min 1 2) (floor 1.5) (ceil 1.5) (int64 .Values.missing)
list (semverCompare ">=1.20-0" .Capabilities.KubeVersion.Version) (semver "v1.2.3-a").Minor
list (default "a" "") (.Values.missing | default 1) (coalesce "" 0 "b") (ternary 1 2 false) (required "" 1)
list (kindOf .Values.map) (kindIs "slice" .Values.list) (typeOf (first .Values.numbers)) (typeIs "string" 1)
list (len "é") (len .Values.map) (index .Values "list" 1) (get .Values.map "x") (dig "a" "x" 5 .Values.map)
list (keys .Values.map | sortAlpha) (pluck "z" .Values.map (dict)) (pick .Values.map "z") (omit .Values.map "z")
list (set (dict) "a" 1) (unset (dict "a" 1) "a") (hasKey .Values.map "z") (dict "odd") (has "a" .Values.list)
merge (dict "a" (dict "x" 1) "z" 0 "k" 1) (deepCopy .Values.map) (dict "k" 2)
mustMergeOverwrite (dict "a" (dict "x" 1) "k" 1 "j" 1) .Values.map (dict "k" 2 "j" "")
list (last .Values.list) (rest .Values.list) (initial .Values.list) (reverse .Values.list) (slice .Values.list 1 2)
list (append (list) 1) (prepend (tuple 1) 2) (concat (list 1) (list 2)) (compact .Values.list) (uniq .Values.list)
list (without .Values.list "b") (until 2) (untilStep 1 6 2)
list (toJson (dict "a" "<" "n" (slice .Values.numbers 0 3))) (toRawJson "<") (toPrettyJson .Values.map)
list (fromJson "{\"a\": 1}") (fromJsonArray "[1]") (fromYaml "a: yes") (fromYaml "") (fromYamlArray "- 1")
list (toYaml .Values.missing) (toYaml "a") (toYaml (list)) (toYaml "a\n\n") (toYaml .Values.map | indent 2)
list .Chart.Name .Chart.AppVersion .Release.Namespace .Release.IsInstall .Template.Name
list (.Files.Get "f/a.txt") (.Files.Get "none") (.Files.Lines "f/a.txt") (.Files.Glob "f/*").AsConfig
list (len (.Files.Glob "f/**")) (.Files.Glob "f/*").AsSecrets (lookup "v1" "Secret" "a" "b")
list (include "show" .Values.missing) (tpl "{{ .Values.none }}{{ template `show` 1 }}" .)
range $i, $v := .Values.list }}{{ if eq $i 0 }}{{ continue }}{{ else if eq $i 2 }}{{ break }}{{ end }}{{ $v }}{{ end
range $k, $v := .Values.map }}{{ $k }}{{ end }}{{ range .Values.missing }}a{{ else }}b{{ end
$a := 1 }}{{ with $b := 2 }}{{ $a = . }}{{ $a := 3 }}{{ end }}{{ $a }}{{ with 0 }}{{ else with 4 }}{{ . }}{{ end
block "spot" 1 }}<{{ . }}>{{ end
""".strip().splitlines()


def interpreted(chart, file, budget=None):
    contexts = chart_contexts(chart.source, chart.case, {}, lambda api: False, keep_nulls=True)
    return "".join(
        piece.text
        for output in Interpreter(contexts, False, budget or Budget(BASE_STEPS)).outputs(file)
        for piece in output
    )


def compare(bench, bodies, values):
    """Each body is printed as a comment, so that any text is valid YAML."""
    text = "".join(f"## {index}\n{body}\n" for index, body in enumerate(bodies))
    chart = bench(
        {
            "values.yaml": values,
            "f/a.txt": "one\ntwo\n",
            "f/deep/b.txt": "",
            "templates/_show.tpl": '{{ define "show" }}[{{ . }}]{{ end }}',
            "templates/_body.tpl": text,
            "templates/a.yaml": '# {{ include "web/templates/_body.tpl" . | replace "\\n" "\\n# " }}end',
        }
    )
    rendered = chart.renderer.render(chart.case)
    assert rendered.failure is None
    assert interpreted(chart, "web/templates/a.yaml").split("## ") == rendered.outputs[0].text[:-1].split(
        "## "
    )


def test_functions_and_statements(bench, each_helm):
    compare(bench, ["{{ " + expression + " }}" for expression in EXPRESSIONS], VALUES)


WORDS = [
    "a",
    "B",
    "a10",
    "a2",
    "_",
    "-",
    "1",
    "010",
    "1.5",
    "1e3",
    "yes",
    "~",
    "",
    " ",
    ": ",
    " #",
    "é",
    "'",
    '"',
]
WORDS += ["\n", "\t", "*", "{{", "12:30", "2020-01-02", "some more words " * 6]


def sample(chance, depth=0):
    def text():
        return "".join(chance.choices(WORDS, k=chance.randint(1, 3)))

    kind = chance.randrange(5 if depth < 3 else 3)
    if kind == 3:
        return [sample(chance, depth + 1) for _ in range(chance.randrange(3))]
    if kind == 4:
        return {chance.choice(WORDS[:12]): sample(chance, depth + 1) for _ in range(chance.randrange(5))}
    return text() if kind else chance.choice([True, 0, -1, 10**7, 0.25, 1234567.5])


def test_to_yaml(bench, each_helm):
    chance = random.Random(1)
    samples = [sample(chance) for _ in range(400)]
    bodies = [f"{{{{ toYaml (index .Values.samples {index}) }}}}" for index in range(len(samples))]
    compare(bench, bodies, json.dumps({"samples": samples}))


@pytest.mark.parametrize(
    "text",
    [
        '{{ repeat 1000000000000 "a" }}',
        '{{ indent 1000000000000 "a" }}',
        "{{ until 1000000000000 }}",
        '{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ toYaml $a }}',
        "{{ $a := list }}{{ range until 60 }}{{ $a = list $a $a }}{{ end }}{{ $a }}",
        '{{ regexFind "(" "a" }}',
        "{{ div 1 0 }}",
        "{{ toJson 0.00001 }}",
        "{{ include }}",
        '{{ splitList "," (repeat 300000 ",") }}',
        '{{ regexSplit "x*" "abc" -1 }}',
        '{{ regexReplaceAll "x*" "axb" "-" }}',
        '{{ or (kebabcase "a") "b" }}',
        '{{ kindOf (kebabcase "a") }}',
        '{{ .Files.Glob "{a,b}" | len }}',
        "{{ toYaml .Chart }}",
        "{{ .Chart.Maintainers }}",
    ],
)
def test_what_is_too_large_or_fails_is_a_hole(bench, text):
    assert interpreted(bench({"templates/a.yaml": text}), "web/templates/a.yaml") in (ANY_TEXT, ONE_LINE)


@pytest.mark.parametrize(
    "loop",
    [
        "{{ range until 1000 }}{{ range until 1000 }}{{ end }}{{ end }}",
        "{{ $a := list }}{{ range until 2000 }}{{ $a = append $a 1 }}{{ end }}",
        '{{ $a := "x" }}{{ range until 40 }}{{ $a = print $a $a }}{{ end }}',
        '{{ $a := dict }}{{ range until 99 }}{{ $_ := set $a (toString .) (repeat 999999 "x") }}{{ end }}',
        '{{ $a := repeat 999999 "x" }}{{ range until 99 }}{{ $a }}{{ end }}',
        "{{ toYaml (until 8000) }}",
        '{{ $_ := fromYamlArray (repeat 8000 "- a\\n") }}',
        "{{ $a := until 2000 }}{{ range until 99 }}{{ $_ := deepCopy $a }}{{ end }}",
        '{{ define "f" }}{{ if . }}{{ include "f" (rest .) }}{{ include "f" (rest .) }}{{ end }}{{ end }}'
        '{{ include "f" (until 30) }}',
    ],
)
def test_work_and_memory_count_against_the_budget(bench, loop):
    budget = Budget(50_000)
    assert interpreted(bench({"templates/a.yaml": "a" + loop}), "web/templates/a.yaml", budget) == ""
    assert budget.limit_reached


def test_the_release_of_an_upgrade(bench):
    text = "{{ .Release.IsUpgrade }} {{ .Release.IsInstall }} {{ .Release.Revision }}"
    chart = bench({"templates/a.yaml": text}, previous=(), revision=2)
    assert interpreted(chart, "web/templates/a.yaml") == "true false 2"


def test_endless_recursion_gives_nothing(bench):
    chart = bench({"templates/a.yaml": 'a{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}'})
    assert interpreted(chart, "web/templates/a.yaml") == ""
