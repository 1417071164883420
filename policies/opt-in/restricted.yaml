# The Restricted level of the Pod Security Standards, as the cluster's version enforces it.
- include: baseline

- id: volume-types
  summary: A pod has a volume of a type that reaches storage without a claim.
  match: {scope: pod}
  each: spec.volumes[*]
  let:
    # baseline/host-path reports a hostPath.
    refused: >-
      item.filter(key, !(key in ["name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image",
      "persistentVolumeClaim", "projected", "secret", "hostPath"]))
  require: size(refused) == 0
  message: the volume ${item.name} may not be of the type ${refused}
  hint: reach that storage through a PersistentVolumeClaim
  examples:
    fail:
      - pod: {spec: {volumes: [{name: data, nfs: {server: files, path: /}}]}}
    pass:
      - pod: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}, {name: scratch}]}}

- id: privilege-escalation
  summary: A container does not forbid privilege escalation.
  match: {scope: container}
  when: &linux cluster.minor < 25 || pod.spec.?os.name.orValue("") != "windows"
  require: container.?securityContext.allowPrivilegeEscalation.orValue(true) == false
  at: securityContext.allowPrivilegeEscalation
  message: the container must set allowPrivilegeEscalation to false
  hint: "add allowPrivilegeEscalation: false to the container's securityContext"
  examples:
    fail:
      - container: {securityContext: {}}
      - container: {securityContext: {allowPrivilegeEscalation: true}}
    pass:
      - container: {securityContext: {allowPrivilegeEscalation: false}}
      - {pod: {spec: {os: {name: windows}}}, container: {}}

- id: run-as-non-root
  summary: A container is not required to run as another user than root.
  match: {scope: container}
  let:
    inherited: pod.spec.?securityContext.runAsNonRoot.orValue(dyn(null))
  when: &host-users cluster.minor < 35 || pod.spec.?hostUsers.orValue(true) != false
  require: inherited != false && container.?securityContext.runAsNonRoot.orValue(inherited) == true
  at: securityContext.runAsNonRoot
  message: runAsNonRoot must be true for the container, and not false for the pod
  hint: "add runAsNonRoot: true to the pod's securityContext"
  examples:
    fail:
      - container: {securityContext: {runAsUser: 1000}}
      - {pod: {spec: {securityContext: {runAsNonRoot: true}}}, container: {securityContext: {runAsNonRoot: false}}}
      - {pod: {spec: {securityContext: {runAsNonRoot: false}}}, container: {securityContext: {runAsNonRoot: true}}}
    pass:
      - {pod: {spec: {securityContext: {runAsNonRoot: true}}}, container: {}}
      - container: {securityContext: {runAsNonRoot: true}}
      - {kube-version: 1.35, pod: {spec: {hostUsers: false}}, container: {}}

- id: run-as-user
  summary: A pod or container runs as user 0 (from 1.23).
  match: {scope: pod}
  each:
    - spec.securityContext.runAsUser
    - spec.containers[*].securityContext.runAsUser
    - spec.initContainers[*].securityContext.runAsUser
    - spec.ephemeralContainers[*].securityContext.runAsUser
  when: *host-users
  require: item != 0 || cluster.minor < 23
  message: runAsUser may not be 0
  hint: choose another user, such as 65534
  examples:
    fail:
      - container: {securityContext: {runAsUser: 0}}
      - pod: {spec: {securityContext: {runAsUser: 0}}}
    pass:
      - container: {securityContext: {runAsUser: 65534}}

- id: seccomp
  summary: A container has no seccomp profile (from 1.19).
  match: {scope: container}
  when: *linux
  # baseline/seccomp reports a profile of the wrong type.
  require: >-
    container.?securityContext.seccompProfile.hasValue() || pod.spec.?securityContext.seccompProfile.hasValue()
    || cluster.minor < 19
  at: securityContext
  message: neither the container nor its pod sets a seccomp profile
  hint: "add seccompProfile: {type: RuntimeDefault} to the pod's securityContext"
  examples:
    fail:
      - container: {securityContext: {}}
    pass:
      - {pod: {spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}}}, container: {}}
      - container: {securityContext: {seccompProfile: {type: Localhost, localhostProfile: app.json}}}

- id: capabilities
  summary: A container does not drop all capabilities, or adds another than NET_BIND_SERVICE (from 1.22).
  match: {scope: container}
  let:
    capabilities: container.?securityContext.capabilities.orValue({})
  when: *linux
  require: >-
    "ALL" in capabilities.?drop.orValue([]) && capabilities.?add.orValue([]).all(name, name == "NET_BIND_SERVICE")
    || cluster.minor < 22
  at: securityContext.capabilities
  message: the container must drop ALL capabilities, and may add back only NET_BIND_SERVICE
  hint: "set capabilities: {drop: [ALL]} in the container's securityContext"
  examples:
    fail:
      - container: {securityContext: {capabilities: {drop: [all]}}}
      - container: {securityContext: {capabilities: {drop: [ALL], add: [CHOWN]}}}
      - container: {}
    pass:
      - container: {securityContext: {capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}}

- id: proc-mount
  summary: A container in a user namespace unmasks /proc, which only the Baseline level allows.
  match: {scope: container}
  when: cluster.minor >= 35 && pod.spec.?hostUsers.orValue(true) == false
  require: container.?securityContext.procMount.orValue("Default") == "Default"
  at: securityContext.procMount
  message: procMount must be Default
  hint: remove procMount
  examples:
    fail:
      - {pod: {spec: {hostUsers: false}}, container: {securityContext: {procMount: Unmasked}}}
    pass:
      - {pod: {spec: {hostUsers: false}}, container: {securityContext: {procMount: Default}}}
