# Values in a KubeletConfiguration. Its fields, types and durations are checked by the config/ rules.
- id: cpu-manager-policy
  summary: A KubeletConfiguration names a CPU manager policy that does not exist.
  match: {config: KubeletConfiguration}
  let:
    policy: config.?cpuManagerPolicy.orValue("")
  when: type(policy) == string && !policy.matches("[$][{(A-Z]|[{][{]")
  require: policy in ["", "none", "static"]
  message: cpuManagerPolicy is "${policy}", but the kubelet starts only with none or static
  hint: write none or static, in lower case
  examples:
    fail:
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: Static}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: dynamic}
    pass:
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: static}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: none}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: "${POLICY}"}
      - config: {kind: KubeletConfiguration}

- id: cpu-manager-policy-changed
  severity: warning
  summary: An upgrade changes cpuManagerPolicy, which a kubelet refuses until its state file is deleted.
  match: {config: KubeletConfiguration}
  let:
    before: 'previous.config.?cpuManagerPolicy.orValue("") == "" ? "none" : previous.config.cpuManagerPolicy'
    after: 'config.?cpuManagerPolicy.orValue("") == "" ? "none" : config.cpuManagerPolicy'
  when: previous.exists
  require: before == after
  message: >-
    cpuManagerPolicy changes from ${before} to ${after}; the kubelet refuses to start while
    /var/lib/kubelet/cpu_manager_state records the old policy
  hint: on each node, drain it, stop the kubelet and delete /var/lib/kubelet/cpu_manager_state before the change
  examples:
    fail:
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: static}
        previous: {config: {kind: KubeletConfiguration, cpuManagerPolicy: none}}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: none}
        previous: {config: {kind: KubeletConfiguration, cpuManagerPolicy: static}}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: static}
        previous: {config: {kind: KubeletConfiguration}}
      - config: {kind: KubeletConfiguration}
        previous: {config: {kind: KubeletConfiguration, cpuManagerPolicy: static}}
    pass:
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: none}
        previous: {config: {kind: KubeletConfiguration}}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: static, cpuManagerReconcilePeriod: 10m}
        previous: {config: {kind: KubeletConfiguration, cpuManagerPolicy: static}}
      - config: {kind: KubeletConfiguration, cpuManagerPolicy: static}
