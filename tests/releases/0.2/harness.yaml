kube-versions: [1.30, v1.34.1]
helm-version: 4
release-name: demo
namespace: sales
snapshots: snapshots
mask:
  - {object: Deployment/*, path: "spec.template.spec.containers[*].env[BUILD].value"}
policies: [policies]
packs: [baseline]
severity:
  rbac/*: warning
ignore:
  - {rule: team/owner, chart: shop, object: Service/*, reason: the Deployment names the owner}
baseline: baseline.yaml
min-coverage: 100
repositories: {ours: "https://charts.example.com"}
discover: [shop, deploy]
skip: [legacy-*]
sources: [environments, flux, argo]
mirror: mirror
crds: [clusters/crds.yaml]
skip-refused-defaults: true
unittest: {files: [tests/*_test.yaml], strict: true, with-subchart: false}

clusters:
  plain: {}
  monitored:
    features: [metrics]
    api-versions: [monitoring.coreos.com/v1]
    crds: [clusters/crds.yaml]
    objects: [clusters/existing.yaml]

charts:
  central-till: {chart: till, repo: "https://charts.example.com", version: 1.2.0}
  shop:
    ci-values: true
    pairwise: true
    matrix:
      cluster: [plain, monitored]
      debug:
        on: {set: {level: debug}}
        off: {values: [ci/quiet.yaml]}
    exclude: [{cluster: plain, debug: on}]
    cases:
      wrong-port:
        kube-versions: [1.34]
        set: {metricsPort: 9999}
        expect: [team/metrics-port]
      no-image:
        set: {image: null}
        fails-with: image is needed
      elsewhere:
        cluster: monitored
        release-name: other
        namespace: other
        assert:
          - match: {kinds: ConfigMap}
            require: object.data.region == "north"
            message: the region comes from the cluster
