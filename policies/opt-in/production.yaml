# Habits that keep a workload schedulable, observable and repeatable.
- id: requests
  summary: A container requests no CPU or no memory.
  match: {scope: container}
  let:
    # A limit is also the request if none is given, and a pod can ask for all its containers at once.
    missing: >-
      ["cpu", "memory"].filter(name, ![container.?resources.orValue({}), pod.spec.?resources.orValue({})].exists(
      given, name in given.?requests.orValue({}) || name in given.?limits.orValue({})))
  when: containerType != "ephemeral"
  require: size(missing) == 0
  at: resources.requests
  message: the container has no request for ${missing}, so the scheduler reserves none
  hint: set resources.requests.cpu and resources.requests.memory
  examples:
    fail:
      - container: {resources: {requests: {cpu: 100m}}}
      - container: {}
    pass:
      - container: {resources: {requests: {cpu: 100m}, limits: {memory: 1Gi}}}
      - {pod: {spec: {resources: {requests: {cpu: 1, memory: 1Gi}}}}, container: {}}

- id: readiness-probe
  summary: A long-running container with ports has no readiness probe.
  match: &long-running {scope: container, kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
  when: containerType == "app" && size(container.?ports.orValue([])) > 0
  require: has(container.readinessProbe)
  message: the container has no readinessProbe, so it gets traffic before it can answer
  hint: add a readinessProbe on one of its ports
  examples:
    fail:
      - objects: [{kind: Deployment, spec: {template: {spec: {containers: [{ports: [{containerPort: 80}]}]}}}}]
    pass:
      - objects: [{kind: Deployment, spec: {template: {spec: {containers: [{name: worker}]}}}}]
      - objects: [{kind: Job, spec: {template: {spec: {containers: [{ports: [{containerPort: 80}]}]}}}}]
      - objects:
          - kind: Deployment
            spec: {template: {spec: {containers: [{ports: [{containerPort: 80}], readinessProbe: {tcpSocket: {port: 80}}}]}}}

- id: liveness-probe
  severity: warning
  summary: A long-running container has no liveness probe.
  match: *long-running
  when: containerType == "app"
  require: has(container.livenessProbe)
  message: the container has no livenessProbe, so it is not restarted if it hangs
  hint: add a livenessProbe that tests the process itself, not what it depends on
  examples:
    fail:
      - objects: [{kind: DaemonSet, spec: {template: {spec: {containers: [{name: agent}]}}}}]
    pass:
      - objects:
          - kind: DaemonSet
            spec: {template: {spec: {initContainers: [{}], containers: [{livenessProbe: {tcpSocket: {port: 80}}}]}}}

- id: pinned-image
  summary: An image has no digest, and either no tag or one that is made to move.
  match: {scope: container}
  when: image.reference != ""
  require: image.digest != "" || !(image.tag in ["", "latest", "main", "master", "stable", "edge", "nightly", "dev"])
  at: image
  message: ${image.reference} is not pinned, so each node may pull different code
  hint: name a version or a digest
  examples:
    fail:
      - container: {image: nginx:latest}
      - container: {image: localhost:5000/web}
    pass:
      - container: {image: nginx:1.27.0}
      - container: {image: nginx:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef}

- id: wildcard-role
  summary: A role grants every verb, every resource or every API group.
  match: {kinds: [Role, ClusterRole], api-groups: rbac.authorization.k8s.io}
  each: ["rules[*].apiGroups[*]", "rules[*].resources[*]", "rules[*].verbs[*]"]
  require: item != "*"
  message: "* also grants whatever is added to the cluster later"
  hint: list the groups, resources and verbs that the program uses
  examples:
    fail:
      - objects: [{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{resources: [pods], verbs: ["*"]}]}]
    pass:
      - objects: [{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, rules: [{resources: [pods], verbs: [get]}]}]

- id: cluster-admin
  summary: A binding grants cluster-admin, the role of all wildcards.
  match: {kinds: [RoleBinding, ClusterRoleBinding], fields: {roleRef.kind: ClusterRole}}
  require: object.roleRef.?name.orValue("") != "cluster-admin"
  at: roleRef.name
  message: the binding grants cluster-admin, which allows everything
  hint: bind a role that lists what the program uses
  examples:
    fail:
      - objects: [{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: cluster-admin}}]
    pass:
      - objects: [{kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}}]
