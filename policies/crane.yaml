# Crane, the FinOps platform.
- id: autoscaling-api-removed
  summary: craned watches autoscaling/v2beta2 on a cluster that no longer serves it, and exits.
  match: {image: "*/craned"}
  let:
    gates: container.flag("feature-gates")
  # Crane's gates are all alpha, so AllAlpha is the default of each.
  when: >-
    gates.known && gates.gate("Autoscaling", gates.gate("AllAlpha", true))
    && (image.version == "" || image.version.satisfies("<0.12"))
  require: '"autoscaling/v2beta2" in cluster.apis'
  error-if: image.version != ""
  at: --feature-gates
  message: >-
    craned up to v0.11 watches autoscaling/v2beta2 while its feature gate Autoscaling is on, as it is by default;
    Kubernetes stopped serving that API in 1.26, so craned times out waiting for its caches and exits
  hint: add Autoscaling=false to --feature-gates, or keep the chart to clusters before 1.26 with kubeVersion
  examples:
    fail:
      - {kube-version: 1.26, container: {image: gocrane/craned:v0.11.0}}
      - container: {image: gocrane/craned:v0.10.1, args: ["--feature-gates=Analysis=false,Autoscaling=true"]}
      - container: {image: gocrane/craned:v0.11.2, args: [--feature-gates=Analysis=true]}
      - container:
          image: gocrane/craned:v0.11.0
          args: [--feature-gates=Autoscaling=false, --feature-gates=Autoscaling=true]
    warn:
      - container: {image: gocrane/craned:latest}
    pass:
      - {kube-version: 1.25, container: {image: gocrane/craned:v0.11.0}}
      - container: {image: gocrane/craned:v0.11.0, args: [--feature-gates, "Analysis=true,Autoscaling=false"]}
      - container: {image: gocrane/craned:v0.11.0, args: [--feature-gates=AllAlpha=false]}
      - container: {image: gocrane/craned:v0.12.0}
      - container: {image: gocrane/crane-agent:v0.11.0}
