# KubeWharf's Katalyst. ORM is its agent's out-of-band resource manager.
- id: orm-topology-policy
  summary: The Katalyst agent starts ORM without a topology policy that ORM accepts, and exits.
  match: {image: "*/katalyst-agent"}
  let:
    agents: container.flag("agents")
    policy: container.flag("topology-policy-name")
  when: >-
    agents.known && policy.known && agents.enables("katalyst-agent-orm")
    && (image.version == "" || image.version.satisfies(">=0.4.1"))
  require: policy.value in ["none", "best-effort", "restricted", "single-numa-node", "numeric"]
  error-if: image.version != "" || image.tag in ["", "latest"]
  at: --topology-policy-name
  message: >-
    --agents turns on the out-of-band resource manager (ORM), but --topology-policy-name is
    ${policy.present ? "not one that ORM accepts" : "not set"}, so the agent exits with
    `unknown policy: "${policy.value}"`
  hint: >-
    add --topology-policy-name=none to the agent's arguments (or best-effort, restricted, single-numa-node,
    numeric); on enhanced Kubernetes you can instead turn ORM off with --agents=*,-katalyst-agent-orm
  examples:
    fail:
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*"]}
      - container: {image: kubewharf/katalyst-agent:v0.4.1, args: ["--agents=*", --topology-policy-name=]}
      - container: {image: katalyst-agent, args: [--agents, "*", --topology-policy-name=single-numa]}
      - container: {image: example.com/katalyst-agent:latest, args: [--agents=katalyst-agent-orm]}
      - container:
          image: kubewharf/katalyst-agent:v0.5.0
          args: [--agents=katalyst-agent-orm, "--agents=*,-katalyst-agent-orm"]
      - container: {image: kubewharf/katalyst-agent:v0.5.0, command: [sh, -c, "exec agent --agents='*'"]}
    warn:
      - container: {image: kubewharf/katalyst-agent:nightly, args: ["--agents=*"]}
    pass:
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*", --topology-policy-name=none]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*", --topology-policy-name, numeric]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*,-katalyst-agent-orm"]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=-katalyst-agent-orm,katalyst-agent-orm"]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: [--agents=katalyst-agent-reporter]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0}
      - container: {image: kubewharf/katalyst-agent:v0.4.0, args: ["--agents=*"]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*", --topology-policy-name=$(POLICY)]}
      - container: {image: kubewharf/katalyst-controller:v0.5.0, args: ["--agents=*"]}

- id: topology-policy-unsupported
  summary: A Katalyst agent before v0.4.1 is given --topology-policy-name, which it does not know.
  match: {image: "*/katalyst-agent"}
  when: image.version != "" && image.version.satisfies("<0.4.1")
  require: '!container.flag("topology-policy-name").present'
  at: --topology-policy-name
  message: --topology-policy-name exists from katalyst-agent v0.4.1, so ${image.tag} exits with an unknown flag
  hint: remove the flag, or use v0.4.1 or newer
  examples:
    fail:
      - container: {image: kubewharf/katalyst-agent:v0.4.0, args: [--topology-policy-name=none]}
    pass:
      - container: {image: kubewharf/katalyst-agent:v0.4.0, args: ["--agents=*"]}
      - container: {image: kubewharf/katalyst-agent:v0.4.1, args: [--topology-policy-name=none]}

- id: resource-manager-missing
  summary: Katalyst's QoS plugins run with ORM off, on a cluster whose kubelet has no QoS resource manager.
  match: {image: "*/katalyst-agent"}
  let:
    agents: container.flag("agents")
  when: >-
    cluster.declared && !("qos-resource-manager" in cluster.features) && agents.known
    && ["cpu", "memory", "network", "io"].exists(resource, agents.enables("qrm_" + resource + "_plugin"))
  require: agents.enables("katalyst-agent-orm")
  at: --agents
  message: >-
    --agents leaves the out-of-band resource manager (ORM, katalyst-agent-orm) off, and the cluster
    ${cluster.name} has no QoS resource manager in its kubelet, so nothing enforces colocation
  hint: >-
    turn ORM on and give it a topology policy; or, if the cluster runs enhanced Kubernetes, add
    qos-resource-manager to its features in harness.yaml
  examples:
    fail:
      - features: []
        container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*,-katalyst-agent-orm"]}
      - features: [other]
        container: {image: kubewharf/katalyst-agent:v0.5.0, args: [--agents=qrm_cpu_plugin]}
    pass:
      - features: [qos-resource-manager]
        container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*,-katalyst-agent-orm"]}
      - features: []
        container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*"]}
      - features: []
        container: {image: kubewharf/katalyst-agent:v0.5.0, args: [--agents=katalyst-agent-reporter]}
      - container: {image: kubewharf/katalyst-agent:v0.5.0, args: ["--agents=*,-katalyst-agent-orm"]}
