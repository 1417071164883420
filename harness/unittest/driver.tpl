{{- /* Builds what one test's templates see. Helm's own types have methods, so its values are copied for them. */}}
{{- define "MARK.contexts" }}
  {{- $empty := deepCopy .root.Template }}
  {{- $_ := unset (unset $empty "Name") "BasePath" }}
  {{- $values := deepCopy $empty }}
  {{- range $key, $value := .test.values }}{{ $_ := set $values $key $value }}{{ end }}
  {{- $_ := set .test.release "Revision" (int .test.release.Revision) }}
  {{- $apis := .root.Capabilities.APIVersions }}
  {{- if .test.apis }}
    {{- $apis = slice $apis (sub (len $apis) (first .test.apis)) (sub (len $apis) (last .test.apis)) }}
  {{- end }}
  {{- $capabilities := dict "KubeVersion" .test.kube "APIVersions" $apis "HelmVersion" .root.Capabilities.HelmVersion }}
  {{- $_ := set .contexts "capabilities" $capabilities }}
  {{- $run := dict "empty" $empty "test" .test "capabilities" $capabilities "contexts" .contexts "charts" .charts }}
  {{- template "MARK.context" (dict "run" $run "real" .root "values" $values "path" .root.Chart.Name "depth" 0) }}
{{- end }}

{{- define "MARK.context" }}
  {{- $subcharts := dict }}
  {{- range $name, $real := .real.Subcharts }}
    {{- $path := print $.path "/charts/" $name }}
    {{- if has $path $.run.charts }}
      {{- template "MARK.context" (dict "run" $.run "real" $real "values" ($.values.Table $name) "path" $path "depth" (add1 $.depth)) }}
      {{- $_ := set $subcharts $name (get $.run.contexts $path).AsMap }}
    {{- end }}
  {{- end }}
  {{- $chart := .real.Chart }}
  {{- if and .run.test.chart (lt .depth 2) }}
    {{- with $chart }}
      {{- $chart = dict "Name" .Name "Home" .Home "Sources" .Sources "Version" .Version "Description" .Description
        "Keywords" .Keywords "Maintainers" .Maintainers "Icon" .Icon "APIVersion" .APIVersion "Condition" .Condition
        "Tags" .Tags "AppVersion" .AppVersion "Deprecated" .Deprecated "Annotations" .Annotations
        "KubeVersion" .KubeVersion "Dependencies" .Dependencies "Type" .Type "IsRoot" .IsRoot }}
    {{- end }}
    {{- range $key, $value := .run.test.chart }}{{ $_ := set $chart $key $value }}{{ end }}
  {{- end }}
  {{- $context := deepCopy .run.empty }}
  {{- range $key, $value := dict "Chart" $chart "Files" .real.Files "Release" .run.test.release
    "Capabilities" .run.capabilities "Values" .values "Subcharts" $subcharts "Template" (deepCopy .run.empty) }}
    {{- $_ := set $context $key $value }}
  {{- end }}
  {{- $_ := set .run.contexts .path $context }}
{{- end }}

{{- /* Stands in for `fail`: it notes a test's first message, so that the run can go on to the next test.
  The address shows that the caller has the test's own map. With a copy, the note would be lost. */}}
{{- define "MARK.fail" }}
  {{- $notes := dict }}
  {{- if kindIs "map" (first .) }}{{ $notes = index (first .) "Capabilities" | default dict }}{{ end }}
  {{- if ne (printf "%p" $notes) (toString $notes.MARK) | or (ne (len .) 2) }}{{ fail "MARK" }}{{ end }}
  {{- $_ := set $notes "failure" ($notes.failure | default (list (last .))) }}
{{- end }}
