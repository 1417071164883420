# What users write for a field or key. The first entry whose `name` matches the end of the lower-cased
# name, and that has a value of the wanted shape, is taken. ID becomes a word and 8888 a port of the
# option's own, so that two options never collide. `legal` values are awkward, but a chart must cope.
- name: ^fullnameoverride
  legal: [other-fullname]
- name: ^nameoverride
  legal: [other-name]
- name: ^(namespaceoverride|forcenamespace)
  legal: [other-namespace]
- name: kube(rnetes)?(target)?version(override)?|apiversion(override)?
  doubtful: [1.21.0]
- name: matchlabels|selectorlabels|nodeselector
  typical: [{ID: ssd, ID-zone: east}]
- name: (pod)?targetlabels
  typical: [[ID-a, ID-b]]
- name: relabel(ing)?s?(_?configs)?|relabellings
  typical:
    - [{action: replace, sourceLabels: [pod], targetLabel: instance}, {action: labeldrop, regex: tmp_.*}]
- name: labels
  typical: [{ID: blue, example.com/ID: green}]
  legal: [{ID: "1", example.com/ID: "true"}]
- name: annotations
  typical: [{example.com/ID: blue, example.com/ID-b: green}]
  legal: [{example.com/ID: "true", example.com/ID-b: "a,b: c"}]
- name: resources
  typical: [{limits: {memory: 4Gi}, requests: {cpu: 10m, memory: 16Mi}}]
- name: tolerations
  typical:
    - [{key: dedicated, operator: Equal, value: ID, effect: NoSchedule}, {key: spot, operator: Exists}]
- name: nodeaffinity
  typical:
    - &nodes
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
- name: ^(custom|extra)?affinity
  typical: [{nodeAffinity: *nodes}]
- name: topologyspreadconstraints
  typical:
    - - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
      - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
- name: securitycontext
  typical: [{runAsUser: 1234, runAsGroup: 1234}]
- name: envfroms?
  typical: [[{configMapRef: {name: ID-a}}, {secretRef: {name: ID-b}}]]
- name: envs?|env_?vars?|environment(variables)?
  typical: [[{name: UPPER_A, value: blue}, {name: UPPER_B, value: green}], {UPPER_A: blue, UPPER_B: green}]
  legal: [[{name: UPPER_A, value: "1"}, {name: UPPER_B, value: "true"}], {UPPER_A: "1", UPPER_B: "true"}]
- name: volumemounts
  typical: [[{name: extra-a, mountPath: /mnt/ID-a}, {name: extra-b, mountPath: /mnt/ID-b}]]
- name: volumes
  typical: [[{name: extra-a, emptyDir: {}}, {name: extra-b, emptyDir: {}}]]
- name: containers|sidecars
  typical: [[{name: ID-a, image: "busybox:1.36"}, {name: ID-b, image: "busybox:1.36"}]]
- name: pullsecrets
  typical: [[{name: ID-a}, {name: ID-b}], [ID-a, ID-b]]
- name: args|arguments|flags
  typical: [[--ID-a=1, --ID-b], {ID-a: blue, ID-b: green}]
- name: command
  typical: [[/bin/ID, serve]]
- name: hostaliases
  typical: [[{ip: 192.0.2.1, hostnames: [a.example.com]}, {ip: 192.0.2.2, hostnames: [b.example.com]}]]
- name: dnsconfig
  typical: [{nameservers: [192.0.2.1], options: [{name: ndots, value: "2"}]}]
- name: dnspolicy
  typical: [ClusterFirstWithHostNet]
- name: lifecycle(hooks)?
  typical: [{preStop: {exec: {command: [sleep, "5"]}}}]
- name: (liveness|readiness|startup)probe
  guessed: [{initialDelaySeconds: 7, exec: {command: ["true"]}}]
- name: strategy
  typical: [{type: RollingUpdate}]
- name: (pod)?disruptionbudget|pdb
  typical: [{maxUnavailable: 1}]
- name: maxunavailable|minavailable|maxsurge
  typical: [1, 50%]
- name: unhealthypodevictionpolicy
  typical: [AlwaysAllow]
- name: behavior
  typical: [{scaleDown: {stabilizationWindowSeconds: 120}}]
- name: (max|min)allowed
  typical: [{cpu: 200m, memory: 100Mi}]
- name: controlledresources
  typical: [[cpu, memory]]
- name: accessmodes
  typical: [[ReadWriteOnce]]
- name: namespaceselector
  guessed: [{matchNames: [ID]}, [ID]]
- name: ^(additional|extra)?rules
  doubtful: [[{alert: UPPER, expr: up == 0}]]
- name: ^groups
  guessed: [[{name: ID, rules: [{alert: UPPER, expr: up == 0}]}]]
- name: selector
  guessed: [{matchLabels: {ID: blue}}]
- name: (extra|additional)(objects|manifests|deploy|resources)
  typical:
    - - {apiVersion: v1, kind: ConfigMap, metadata: {name: ID-a}}
      - {apiVersion: v1, kind: ConfigMap, metadata: {name: ID-b}}
- name: ^tls
  typical: [[{secretName: ID-a, hosts: [a.example.com]}, {secretName: ID-b, hosts: [b.example.com]}]]
- name: tlsconfig
  typical: [{insecureSkipVerify: true}]
- name: hosts|hostnames|dnsnames|domains
  typical: [[a.example.com, b.example.com]]
- name: host|hostname|domain|externalname
  typical: [ID.example.com]
- name: url|uri|endpoint
  typical: ["https://ID.example.com:8443/path"]
- name: paths
  typical:
    - [{path: /ID, pathType: Prefix, backend: {service: {name: ID, port: {number: 80}}}}]
    - [{path: /a, pathType: Prefix}, {path: /b, pathType: Prefix}]
    - [/a, /b]
- name: pathtype
  typical: [Prefix]
- name: subpath
  typical: [ID]
- name: path|dir|directory|file|prefix
  guessed: [/ID]
- name: sourceranges|cidrs
  typical: [[192.0.2.0/24, 198.51.100.0/24]]
- name: cidr
  typical: [192.0.2.0/24]
- name: ^clusterip
  typical: [10.96.0.77]
- name: externalips
  typical: [[192.0.2.10, 192.0.2.11]]
- name: (^|loadbalancer|host|pod)ip
  typical: [192.0.2.10]
- name: ipfamilies
  typical: [[IPv4]]
- name: ipfamilypolicy
  typical: [PreferDualStack]
- name: trafficpolicy
  typical: [Local]
- name: trafficdistribution
  typical: [PreferClose]
- name: sessionaffinity
  typical: [ClientIP]
- name: loadbalancerclass
  typical: [example.com/ID]
- name: nodeport
  typical: [30888]
- name: port|portnumber
  typical: [8888]
- name: ^protocol
  typical: [TCP]
- name: scheme
  guessed: [https]
- name: pullpolicy
  typical: [Always]
- name: restartpolicy
  guessed: [Always]
- name: podmanagementpolicy
  typical: [Parallel]
- name: ^(image)?tag
  typical: [v9.8.7]
  legal: ["v9.8.7@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef", "9.10"]
- name: digest
  guessed: ["sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]
- name: sha|sha256
  guessed: ["0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"]
- name: registry
  typical: [registry.example.com]
- name: seconds|threshold|historylimit|(sample|target|label|length|backoff)limit
  guessed: [7]
- name: maxreplicas
  typical: [9]
- name: replicas|replicacount
  typical: [2]
- name: utilization|percentage
  typical: [70]
- name: timeout
  typical: [5s]
- name: interval|duration|period|retention|ttl|renewbefore
  typical: [2h]
- name: size|sizelimit|storage|memory
  guessed: [2Gi]
- name: cpu
  guessed: [200m]
- name: schedule
  typical: ["*/5 * * * *"]
- name: runas(user|group)|fsgroup|defaultmode|weight|priority
  guessed: [420]
- name: password|token|apikey|secretkey
  typical: [ID]
  legal: ["12345", "@ID"]
- name: icon|emoji
  legal: [":tada:"]
- name: channel
  legal: ["#ID"]
- name: namespaces
  typical: [[ID-a, ID-b]]
  guessed: ["ID-a,ID-b"]
- name: ^name|^namespace|(port|account|secret|class|scheduler|configmap|claim|service|container)name|storageclass|existing(secret|claim|configmap)
  typical: [ID]
