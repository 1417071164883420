from harness.model import ChartSource
from tests.support import findings

RULE = "lint/duplicate-key"


def test_names_both_lines_of_a_manifest():
    (finding,) = findings("a: 1\n---\nkind: A\nmetadata:\n  name: a\n  labels: {}\n  name: b\n", RULE)
    assert (finding.path, finding.output_line, finding.severity) == (("metadata", "name"), 7, "warning")
    assert "lines 5 and 7" in finding.message


def test_the_same_key_elsewhere_or_over_a_merge_is_fine():
    assert findings("kind: A\na: &a {name: x}\nb: {name: x}\nc: {<<: *a, name: z}", RULE) == []


def test_reads_the_charts_values_and_the_cases():
    source = ChartSource("web", "charts/web", {}, {}, {"values.yaml": b"image:\n  tag: a\n  tag: b\n"})
    texts = {"ci/a.yaml": "a: 1\n\na: 2\n", "ci/broken.yaml": "a: [", "ci/fine.yaml": "a: 1"}
    found = findings("", RULE, source=source, values_texts=texts)
    assert {(finding.file, finding.line) for finding in found} == {
        ("charts/web/values.yaml", 3),
        ("ci/a.yaml", 3),
    }
    assert "'image.tag' is written twice, on lines 2 and 3" in found[-1].message


def test_a_label_that_a_chart_repeats_on_every_object_is_reported_once():
    source = ChartSource("web", "charts/web", {}, {}, {"values.yaml": b""})
    text = "\n---\n".join(
        f"kind: A\nmetadata: {{name: {name}, labels: {{app: a, app: b}}}}\nspec: 1\nspec: 2" for name in "ab"
    )
    found = [(finding.path[-1], finding.details) for finding in findings(text, RULE, source=source)]
    assert found == [("app", "The same goes for A/b."), ("spec", None), ("spec", None)]
    assert len(findings(text, RULE)) == 4
