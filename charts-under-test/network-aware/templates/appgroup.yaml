apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
kind: AppGroup
metadata:
  name: {{ .Release.Name }}-shop
spec:
  numMembers: {{ len .Values.services }}
  topologySortingAlgorithm: KahnSort
  workloads:
    {{- range $selector, $service := .Values.services }}
    - workload:
        kind: Deployment
        name: {{ $.Release.Name }}-{{ $service.name }}
        selector: {{ $selector }}
      {{- with $service.calls }}
      dependencies:
        {{- range $called := . }}
        - workload:
            kind: Deployment
            name: {{ $.Release.Name }}-{{ dig $called "name" $called $.Values.services }}
            selector: {{ $called }}
          maxNetworkCost: 20
        {{- end }}
      {{- end }}
    {{- end }}
