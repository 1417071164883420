# kubernetes-sigs/scheduler-plugins, with its network-aware scheduling.
- id: newer-than-cluster
  summary: A kube-scheduler is newer than the API server. scheduler-plugins v0.N is built from Kubernetes 1.N.
  match: {image: "*/kube-scheduler"}
  let:
    unserved: >-
      (image.minor >= 22 && cluster.minor < 21 ? ["policy/v1 PodDisruptionBudget"] : [])
      + (image.minor >= 24 && cluster.minor < 24 ? ["storage.k8s.io/v1 CSIStorageCapacity"] : [])
  # A chart that brings its own API server runs a control plane for another cluster.
  when: >-
    image.major in [0, 1]
    && !release.containers.exists(other, string(other.?image.orValue("")).contains("kube-apiserver"))
  require: image.minor <= cluster.minor
  at: image
  message: >-
    kube-scheduler ${image.tag} is built from Kubernetes 1.${image.minor} and must not be newer than the API
    server${size(unserved) == 0 ? "" : "; it waits for ever for " + unserved.join(" and ") + ", and pods stay Pending"}
  hint: use the release that was built for the cluster's version, or raise the chart's kubeVersion
  examples:
    fail:
      - {kube-version: 1.19, container: {image: registry.k8s.io/scheduler-plugins/kube-scheduler:v0.24.9}}
      - {kube-version: 1.28, container: {image: example.com/mirror/kube-scheduler:v0.29.7}}
      - {kube-version: 1.30, container: {image: registry.k8s.io/kube-scheduler:v1.31.0}}
    pass:
      - {kube-version: 1.24, container: {image: registry.k8s.io/scheduler-plugins/kube-scheduler:v0.24.9}}
      - {kube-version: 1.25, container: {image: registry.k8s.io/scheduler-plugins/kube-scheduler:v0.24.9}}
      - {kube-version: 1.19, container: {image: registry.k8s.io/scheduler-plugins/kube-scheduler:latest}}
      - {kube-version: 1.19, container: {image: registry.k8s.io/scheduler-plugins/controller:v0.24.9}}
      - kube-version: 1.30
        pod: {spec: {containers: [{image: kube-scheduler:v1.31.0}, {image: kube-apiserver:v1.31.0}]}}

# rbac/unknown-group finds the groups that are wrong in every version: *.diktyo.k8s.io, scheduling.sigs.x-k8s.io.
- id: role-api-group
  summary: A role names the API group that scheduler-plugins left in v0.25, so it grants nothing.
  match:
    kinds: [Role, ClusterRole]
    fields: {"rules[*].apiGroups[*]": scheduling.sigs.k8s.io}
  each: rules[*].apiGroups[*]
  when: >-
    item == "scheduling.sigs.k8s.io" && !(item in release.crdGroups)
    && ("scheduling.x-k8s.io" in release.crdGroups
    || release.containers.exists(other, [parseImage(string(other.?image.orValue("")))].exists(used,
    used.name.contains("/scheduler-plugins/") && used.major == 0 && used.minor >= 25)))
  require: object.rules.exists(rule, "scheduling.x-k8s.io" in rule.?apiGroups.orValue([]))
  message: scheduler-plugins used the API group ${item} only up to v0.24, so this rule grants nothing
  hint: name the group scheduling.x-k8s.io
  examples:
    fail:
      - objects: [{kind: Role, rules: [{apiGroups: [scheduling.sigs.k8s.io]}]}]
        container: {image: registry.k8s.io/scheduler-plugins/controller:v0.25.12}
    pass:
      - objects: [{kind: Role, rules: [{apiGroups: [scheduling.sigs.k8s.io, scheduling.x-k8s.io]}]}]
        container: {image: registry.k8s.io/scheduler-plugins/controller:v0.25.12}
      - objects: [{kind: Role, rules: [{apiGroups: [scheduling.sigs.k8s.io]}]}]
        container: {image: registry.k8s.io/scheduler-plugins/controller:v0.24.9}

- id: object-api-group
  summary: An object is in an outdated or mistaken API group of scheduler-plugins.
  match: {api-groups: ["*.diktyo.k8s.io", scheduling.sigs.x-k8s.io]}
  let:
    group: object.apiVersion.split("/")[0]
    right: 'group.endsWith(".diktyo.k8s.io") ? group.replace(".k8s.io", ".x-k8s.io") : "scheduling.x-k8s.io"'
  require: group in release.crdGroups
  at: apiVersion
  message: no CRD is in the API group ${group}; the scheduler reads ${right}
  hint: change the group in apiVersion
  examples:
    fail:
      - objects: [{apiVersion: appgroup.diktyo.k8s.io/v1alpha1, kind: AppGroup}]
      - objects: [{apiVersion: scheduling.sigs.x-k8s.io/v1alpha1, kind: PodGroup}]
    pass:
      - objects: [{apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1, kind: AppGroup}]
      - objects: [{apiVersion: scheduling.sigs.k8s.io/v1alpha1, kind: PodGroup}]

- id: outdated-label
  summary: A pod carries an AppGroup label under its old name, which the scheduler does not read.
  match: {scope: pod, labels: {"*.diktyo.k8s.io*": "*"}}
  let:
    unread: >-
      pod.metadata.labels.filter(key, key.contains(".diktyo.k8s.io")
      && !(key.replace(".k8s.io", ".x-k8s.io") in pod.metadata.labels))
  require: size(unread) == 0
  at: metadata.labels
  message: the scheduler ignores ${unread}, and reads ${unread.map(key, key.replace(".k8s.io", ".x-k8s.io"))}
  hint: put x-k8s.io for k8s.io in the label's name
  examples:
    fail:
      - pod: {metadata: {labels: {appgroup.diktyo.k8s.io: shop}}}
      - pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.k8s.io.workload: cart}}}
    pass:
      - pod: {metadata: {labels: {appgroup.diktyo.k8s.io: shop, appgroup.diktyo.x-k8s.io: shop}}}

- id: appgroup-labels
  summary: The pods of a workload that an AppGroup names lack the labels that tie them to it.
  match: {scope: pod, alongside: AppGroup}
  let:
    home: object.metadata.?namespace.orValue(release.namespace)
    # The name of each AppGroup that lists this workload, with its selector there.
    memberships: >-
      release.objects.filter(group, group.?kind.orValue("") == "AppGroup").map(group,
        [group.metadata.name] + group.?spec.workloads.orValue([]).map(member, member.workload).filter(workload,
          workload.kind == object.kind && workload.name == object.metadata.name
          && workload.?namespace.orValue(group.metadata.?namespace.orValue(release.namespace)) == home
        ).map(workload, workload.selector)
      ).filter(names, size(names) > 1)
  when: size(memberships) > 0
  require: >-
    memberships.exists(names, pod.metadata.labels[?"appgroup.diktyo.x-k8s.io"].orValue("") == names[0]
    && pod.metadata.labels[?"appgroup.diktyo.x-k8s.io.workload"].orValue("") in names.slice(1, size(names)))
  at: metadata.labels
  message: >-
    the AppGroup ${memberships[0][0]} names this workload, but the scheduler ignores that unless its pods have the
    labels appgroup.diktyo.x-k8s.io=${memberships[0][0]} and appgroup.diktyo.x-k8s.io.workload=${memberships[0][1]}
  hint: put both labels on the pod template, not only on the workload
  examples:
    fail:
      - objects: &shop
          - kind: AppGroup
            metadata: {name: shop}
            spec: {workloads: [{workload: {kind: Pod, name: example, selector: cart}}]}
        pod: {metadata: {labels: {app: cart}}}
      - objects: *shop
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop}}}
      - objects: *shop
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: store, appgroup.diktyo.x-k8s.io.workload: cart}}}
      - objects: *shop
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.x-k8s.io.workload: basket}}}
    pass:
      - objects: *shop
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.x-k8s.io.workload: cart}}}
      - objects: *shop
        pod: {metadata: {name: bystander}}
      - objects: *shop
        pod: {metadata: {namespace: elsewhere}}

- id: appgroup-unknown
  summary: A pod's AppGroup labels name a group, or a selector in it, that is not there.
  match: {scope: pod, alongside: AppGroup, labels: {appgroup.diktyo.x-k8s.io: "*"}}
  let:
    name: pod.metadata.labels["appgroup.diktyo.x-k8s.io"]
    selector: pod.metadata.labels[?"appgroup.diktyo.x-k8s.io.workload"].orValue("")
    groups: (release.objects + cluster.objects).filter(group, group.?kind.orValue("") == "AppGroup")
    named: groups.filter(group, group.metadata.name == name)
  # A workload that an AppGroup lists is the business of appgroup-labels.
  when: >-
    !groups.exists(group, group.?spec.workloads.orValue([]).exists(member,
    member.workload.kind == object.kind && member.workload.name == object.metadata.name))
  require: named.exists(group, group.?spec.workloads.orValue([]).exists(member, member.workload.selector == selector))
  error-if: size(named) > 0
  at: metadata.labels
  message: >-
    ${size(named) == 0 ? "the label appgroup.diktyo.x-k8s.io names the AppGroup " + name + ", which is not here" :
    "the label appgroup.diktyo.x-k8s.io.workload is '" + selector + "', which is no selector in the AppGroup " + name},
    so the scheduler ignores the pod's dependencies
  hint: label the pod with an AppGroup's name and with the selector of one of its workloads
  examples:
    fail:
      - objects: &carts
          - kind: AppGroup
            metadata: {name: shop}
            spec: {workloads: [{workload: {kind: Deployment, name: cart, selector: cart}}]}
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.x-k8s.io.workload: basket}}}
      - objects: *carts
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop}}}
    warn:
      - objects: *carts
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: store, appgroup.diktyo.x-k8s.io.workload: cart}}}
    pass:
      - objects: *carts
        pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.x-k8s.io.workload: cart}}}

- id: network-aware-labels
  severity: warning
  summary: A pod for the network-aware scheduler has no AppGroup labels, so it is placed with no regard to the network.
  match: {scope: pod, fields: {spec.schedulerName: "*"}}
  let:
    scheduler: string(pod.spec.schedulerName)
    networkAware: >-
      scheduler.contains("network-aware") || release.configs.exists(config, config.?profiles.orValue([]).exists(profile,
        profile.?schedulerName.orValue("") == scheduler && profile.?plugins.orValue({}).exists(point,
          profile.plugins[point].?enabled.orValue([]).exists(plugin, plugin.name in ["NetworkOverhead", "TopologicalSort"]))))
    listed: >-
      release.objects.exists(group, group.?kind.orValue("") == "AppGroup" && group.?spec.workloads.orValue([]).exists(
      member, member.workload.kind == object.kind && member.workload.name == object.metadata.name))
  when: scheduler != "default-scheduler" && networkAware && !listed
  require: '["appgroup.diktyo.x-k8s.io", "appgroup.diktyo.x-k8s.io.workload"].all(key, key in pod.metadata.labels)'
  at: metadata.labels
  message: >-
    ${scheduler} weighs the network only for pods with both the labels appgroup.diktyo.x-k8s.io and
    appgroup.diktyo.x-k8s.io.workload
  hint: list the workload in an AppGroup, and label its pods with that group's name and with its selector there
  examples:
    fail:
      - pod: {spec: {schedulerName: network-aware-scheduler}}
      - pod: {metadata: {labels: {appgroup.diktyo.x-k8s.io: shop}}, spec: {schedulerName: second}}
        config: &config
          kind: KubeSchedulerConfiguration
          profiles: [{schedulerName: second, plugins: {score: {enabled: [{name: NetworkOverhead}]}}}]
    pass:
      - pod:
          metadata: {labels: {appgroup.diktyo.x-k8s.io: shop, appgroup.diktyo.x-k8s.io.workload: cart}}
          spec: {schedulerName: network-aware-scheduler}
      - {pod: {spec: {schedulerName: third}}, config: *config}

- id: appgroup-workload
  summary: An AppGroup names a workload that is not there.
  match: {kinds: AppGroup, api-groups: "*.diktyo.*"}
  each: ["spec.workloads[*].workload", "spec.workloads[*].dependencies[*].workload"]
  let:
    home: item.?namespace.orValue(object.metadata.?namespace.orValue(release.namespace))
    peers: (release.objects + cluster.objects).filter(other, other.?kind.orValue("") == item.kind)
    lookalikes: >-
      peers.filter(other, other.metadata.name.lowerAscii() == item.name.lowerAscii()
      || other.?spec.template.metadata.labels[?"appgroup.diktyo.x-k8s.io.workload"].orValue("") == item.selector)
      .map(other, other.metadata.?namespace.orValue(release.namespace) + "/" + other.metadata.name)
  when: has(item.kind) && has(item.name) && has(item.selector)
  require: >-
    peers.exists(other, other.metadata.name == item.name
    && other.metadata.?namespace.orValue(release.namespace) == home)
  # It may be installed separately, unless it is here under another name or no object can have this one.
  error-if: size(lookalikes) > 0 || item.name != item.name.lowerAscii()
  at: name
  message: >-
    there is no ${item.kind} ${item.name} in the namespace ${home}${size(lookalikes) == 0 ? "" :
    "; did you mean " + lookalikes[0] + "?"}
  hint: name the workload as it is deployed; if it is installed separately, declare it among the cluster's objects
  examples:
    fail:
      - objects:
          - apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
            kind: AppGroup
            metadata: {name: shop}
            spec: {workloads: [{dependencies: [{workload: {kind: Deployment, name: P3-deployment, selector: P3}}]}]}
      - objects:
          - &group
            apiVersion: appgroup.diktyo.x-k8s.io/v1alpha1
            kind: AppGroup
            metadata: {name: shop}
            spec: {workloads: [{workload: {kind: Deployment, name: cart, selector: cart}}]}
          - kind: Deployment
            metadata: {name: r-cart}
            spec: {template: {metadata: {labels: {appgroup.diktyo.x-k8s.io.workload: cart}}}}
      - objects: [*group, {kind: Deployment, metadata: {name: cart, namespace: elsewhere}}]
    warn:
      - objects: [*group]
    pass:
      - objects: [*group, {kind: Deployment, metadata: {name: cart}}]

- id: network-topology-configmap
  summary: A NetworkTopology's configmapName can't be the name of a ConfigMap.
  match: {kinds: NetworkTopology, api-groups: "*.diktyo.*"}
  each: [spec.configmapName, spec.configMapName]
  when: type(item) == string && item != ""
  require: "!format.dns1123Subdomain().validate(item).hasValue()"
  message: no ConfigMap can be named "${item}", so the measured network costs are never found
  hint: give configmapName the ConfigMap's real name, in lower-case letters, digits, dashes and dots
  examples:
    fail:
      - objects:
          - apiVersion: networktopology.diktyo.x-k8s.io/v1alpha1
            kind: NetworkTopology
            spec: {configmapName: netperfMetrics}
    pass:
      - objects:
          - apiVersion: networktopology.diktyo.x-k8s.io/v1alpha1
            kind: NetworkTopology
            spec: {configmapName: netperf-metrics}
