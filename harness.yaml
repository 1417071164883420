# yaml-language-server: $schema=schemas/harness.schema.json
kube-versions: [1.30, 1.34]
snapshots: snapshots

clusters:
  vanilla: {}
  enhanced:
    features: [qos-resource-manager]

charts:
  charts-under-test/colocation:
    matrix:
      cluster: [vanilla, enhanced]
      orm:
        on: {set: {agent.orm.enabled: true}}
        off: {set: {agent.orm.enabled: false}}
    exclude: [{cluster: vanilla, orm: off}]
    cases:
      orm-without-topology-policy:
        set: {agent.orm.enabled: true, agent.orm.topologyPolicy: null}
        expect: [katalyst/orm-topology-policy]
      vanilla-without-orm:
        cluster: vanilla
        set: {agent.orm.enabled: false}
        expect: [katalyst/resource-manager-missing]
      numeric-policy:
        kube-versions: [1.20]
        set: {agent.orm.topologyPolicy: numeric}
        assert:
          - match: {image: "*/katalyst-agent"}
            require: container.flag("topology-policy-name").value == "numeric"
          - match: {kinds: PodDisruptionBudget}
            require: object.apiVersion == "policy/v1beta1"

  # For the charts below, the defaults are the fixed case.
  charts-under-test/network-aware:
    kube-versions: [1.30]
    cases:
      unlabelled-pods:
        set: {appGroupLabels: false}
        expect: [scheduler-plugins/appgroup-labels]
      missing-workload:
        set: {services.cart.calls: [payments]}
        expect: [scheduler-plugins/appgroup-workload]
      old-role-group:
        set: {rbac.domain: diktyo.k8s.io}
        expect: [rbac/unknown-group]
      missing-account:
        set: {rbac.exampleAccount: true}
        expect: [rbac/missing-account]
      duplicate-deployment:
        set: {services.cart.name: frontend}
        expect: [ref/duplicate]
      impossible-configmap:
        set: {topology.configMapName: netperfMetrics}
        expect: [scheduler-plugins/network-topology-configmap]
      removed-config-version:
        set: {scheduler.configVersion: v1beta3}
        expect: [config/api-version]

  charts-under-test/autoscaler:
    kube-versions: [1.25, 1.26]
    cases:
      gate-forced-on:
        kube-versions: [1.26]
        set: {autoscaling: true}
        expect: [crane/autoscaling-api-removed]

  charts-under-test/node-settings:
    kube-versions: [1.34]
    cases:
      capitalised-policy:
        set: {cpuManager.policy: Static}
        expect: [kubelet/cpu-manager-policy]
      period-in-days:
        set: {cpuManager.reconcilePeriod: 1d}
        expect: [config/value]

  charts-under-test/coscheduling:
    kube-versions: [1.24]
    cases:
      newer-than-cluster:
        kube-versions: [1.19]
        expect: [scheduler-plugins/newer-than-cluster]

  charts-under-test/queue:
    kube-versions: [1.34]
    cases:
      version-in-claims:
        set: {storage.allLabels: true}
        expect: [upgrade/immutable]
      account-after-hook:
        set: {migration.ownAccount: true}
        expect: [upgrade/missing-object]
