import pytest

from tests.support import json_report, write_chart

CRD = """
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
"""


@pytest.mark.parametrize(
    "files",
    [{"templates/crd.yaml": CRD}, {"crds/crd.yaml": CRD, "templates/a.yaml": '{{ fail "no" }}'}],
    ids=["rendered", "from a chart that does not render"],
)
def test_one_chart_s_crd_is_the_schema_for_another_s_objects(tmp_path, files):
    write_chart(
        tmp_path / "app",
        {"templates/w.yaml": "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}, size: big}"},
    )
    alone = json_report("check", cwd=tmp_path)
    assert (alone["summary"]["unchecked"], alone["findings"]) == (1, [])
    write_chart(tmp_path / "operator", files)
    together = json_report("check", "--case", "app*", cwd=tmp_path)
    assert (together["summary"]["unchecked"], [f["path"] for f in together["findings"]]) == (0, ["size"])
