# Values that mutations draw on, beside those in the seeds and those that the server lists as supported.
shapes:
  boolean: [true, false]
  int32: &integers [-1, 0, 1, 2, 3, 10, 100, 101, 511, 512, 599, 600, 1801, 3601, 30000, 65535, 65536, 86401, 100001,
    1000000001, 2147483647, 2147483648]
  int64: *integers
  number: [-1, 0, 0.25, 0.3, 1, 1000000.5]
  quantity: [0, 1, -1, 2, 0.5, 1m, 1500m, 100n, 1Ki, 3Mi, 1Gi, 100Gi, 1G, "1e3", 1gi, 1GB, "", "1 Gi", -1Gi]
  int-or-string: [-1, 0, 1, 80, 65536, "80", 0%, 50%, 100%, 101%, -5%, 1.5%, http, HTTP, a-name-longer-than-15, a--b, ""]
  bytes: [aGVsbG8=, aGVsbG8, e30=, "", not base64]
  time: ["2024-05-01T10:00:00Z", "2024-05-01", ""]
  microtime: ["2024-05-01T10:00:00.000000Z", "2024-05-01T10:00:00Z"]
  any: [1, text, true, {}, [], {type: string}, {type: object}]
  string: ["", " ", a, web, Web, web_1, web.example.com, 1web, web-, -web, a b, a/b, example.com/name, "a:b", "*", ., ..,
    /, "1", a=b, a%b, é, None, kubernetes.io/name, system-x]
keys: [app, App_1, example.com/key, Example.com/key, a/b/c, /a, "", a b, .hidden, .., ..data, -a, cpu, memory, storage,
  pods, gpu, hugepages-1Gi, example.com/gpu, requests.storage, count/pods, kubernetes.io/key, tls.crt, username]
annotations:
  kubernetes.io/ingress.class: [public, other]
  kubernetes.io/service-account.name: [shop, ""]
  kubernetes.io/config.mirror: [abc]
  controller.kubernetes.io/pod-deletion-cost: ["5", "+5", high]
  seccomp.security.alpha.kubernetes.io/pod: [runtime/default, unconfined, localhost/../x, strict]
  container.apparmor.security.beta.kubernetes.io/app: [runtime/default, unconfined, localhost/app, strict]
  service.beta.kubernetes.io/load-balancer-source-ranges: [10.0.0.0/8, everyone]
  service.kubernetes.io/topology-mode: [Auto]
  volume.beta.kubernetes.io/storage-class: [fast, slow]
# By a regular expression that is searched for in the field's name.
fields:
  (?i)(^ip|ips?|nameservers|address(es)?)$: [10.96.0.9, 192.0.2.1, 127.0.0.1, 0.0.0.0, 169.254.1.1, 224.0.0.1, 192.0.2.01,
    256.1.1.1, "fd00:10:96::9", "::ffff:192.0.2.1", 10.0.0.0/8, None]
  (?i)cidr|except|ranges: [10.0.0.0/8, 10.1.0.0/16, 10.1.2.3/16, 0.0.0.0/0, 10.0.0.0/33, 10.0.0.1, "fd00::/64", " 10.0.0.0/8"]
  (?i)path|directory|profile: [/, /data, data, a/b, ../a, a/../b, ..a, /a/, //a, /a/./b, /a%2fb, "/a:b", "c:\\data", .spec.x, "/a(.*)"]
  ^fieldPath: [metadata.namespace, metadata.labels, "metadata.labels['app']", "metadata.annotations['A b']", metadata.uid,
    spec.nodeName, spec.host, status.podIP, status.hostIPs, status.phase]
  ^resource$: [requests.memory, limits.ephemeral-storage, limits.hugepages-2Mi, limits.gpu, cpu]
  ^(resources|apiGroups?|apiVersions?|verbs)$: ["*", "*/*", pods/*, "*/scale", "", apps, v1, apps/v1, a/b/c, rbac.authorization.k8s.io]
  (?i)host|searches|externalName: [example.com, example.com., "*.example.com", "*", a.*.com, Example.com, 192.0.2.1, "example.com:80", _a.example.com]
  ^url$: ["http://example.com", "https://example.com?a=1", "https://example.com#a", "https://a@example.com", "https://", example.com]
  ^schedule: ["@daily", "@every 5m", "@often", "* * * *", "0 0 * * * *", "60 * * * *", "0 0 ? JAN sun", "0 0 * * 7", "5-1 * * * *",
    "*/0 * * * *", "TZ=UTC 0 0 * * *", "0 0 0 * *"]
  ^timeZone: [UTC, Etc/GMT+1, Local, Mars/Olympus, europe/paris]
  ^type$: [Opaque, kubernetes.io/basic-auth, kubernetes.io/ssh-auth, kubernetes.io/dockercfg, kubernetes.io/service-account-token,
    Recreate, OnDelete, Pod, ClusterIP, Unconfined]
  ^(operator)$: [In, NotIn, Exists, DoesNotExist, Gt, Lt, Equal]
  ^kind$: [Role, ClusterRole, User, PersistentVolumeClaim, Deployment]
  ^(add|drop)$: [ALL, SYS_ADMIN, CAP_SYS_ADMIN]
  ^medium: [HugePages, HugePages-2Mi]
  ^format: [int64, date, uuid, hostname, unknown]
  (?i)expression$|^rule$: ["true", "1", "self.missing", "object.spec.", "'text'", "self == oldSelf", RunAsAny, MayRunAs]
  ^pattern: ["^a+$", "(", "(?=a)", "\\d{2000}"]
  ^succeededIndexes: ["0", "3-1", "0-99", "1,1"]
  ^(keep|drain): [1h30m, 1d, 0s, "5", -1s]
  ^(since): ["2024-05-01", "2024-13-01T10:00:00Z", "2024-05-01t10:00:00+02:00"]
