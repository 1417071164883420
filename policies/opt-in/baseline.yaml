# The Baseline level of the Pod Security Standards, as the cluster's version enforces it.
- id: host-process
  summary: A Windows pod or container runs as a host process.
  match: {scope: pod}
  each: &security-contexts
    - spec.securityContext
    - spec.containers[*].securityContext
    - spec.initContainers[*].securityContext
    - spec.ephemeralContainers[*].securityContext
  require: item.?windowsOptions.hostProcess.orValue(false) != true
  at: windowsOptions.hostProcess
  message: hostProcess gives full access to the Windows node
  hint: remove hostProcess
  examples:
    fail:
      - pod: {spec: {securityContext: {windowsOptions: {hostProcess: true}}}}
      - container: {securityContext: {windowsOptions: {hostProcess: true}}}
    pass:
      - container: {securityContext: {windowsOptions: {hostProcess: false}}}

- id: host-namespaces
  summary: A pod shares the node's network, process or IPC namespace.
  match: {scope: pod}
  each: [spec.hostNetwork, spec.hostPID, spec.hostIPC]
  require: item != true
  message: the pod shares a namespace with the node
  hint: remove hostNetwork, hostPID and hostIPC
  examples:
    fail:
      - pod: {spec: {hostNetwork: true}}
      - pod: {spec: {hostPID: true}}
      - pod: {spec: {hostIPC: true}}
    pass:
      - pod: {spec: {hostNetwork: false}}

- id: privileged
  summary: A container is privileged.
  match: {scope: container}
  require: container.?securityContext.privileged.orValue(false) != true
  at: securityContext.privileged
  message: the container is privileged, which turns off most of its isolation
  hint: remove privileged, and add only the capabilities that the program needs
  examples:
    fail:
      - container: {securityContext: {privileged: true}}
      - pod: {spec: {initContainers: [{securityContext: {privileged: true}}]}}
      - pod: {spec: {ephemeralContainers: [{securityContext: {privileged: true}}]}}
    pass:
      - container: {securityContext: {privileged: false}}
      - container: {securityContext: null}

- id: capabilities
  summary: A container adds NET_RAW or a capability beyond the runtime's default set.
  match: {scope: container}
  each: securityContext.capabilities.add[*]
  require: >-
    item in ["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE",
    "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"]
  message: the capability ${item} may not be added
  hint: remove it from capabilities.add
  examples:
    fail:
      - container: {securityContext: {capabilities: {add: [NET_RAW]}}}
      - container: {securityContext: {capabilities: {add: [chown]}}}
    pass:
      - container: {securityContext: {capabilities: {add: [CHOWN, KILL]}}}

- id: host-path
  summary: A pod mounts a folder of the node.
  match: {scope: pod}
  each: spec.volumes[*]
  require: "!has(item.hostPath)"
  at: hostPath
  message: the volume ${item.name} is a folder of the node
  hint: use an emptyDir or a PersistentVolumeClaim
  examples:
    fail:
      - pod: {spec: {volumes: [{name: logs, hostPath: {path: /var/log}}]}}
    pass:
      - pod: {spec: {volumes: [{name: logs, emptyDir: {}, hostPath: null}]}}

- id: host-ports
  summary: A container takes a port of the node.
  match: {scope: container}
  each: ports[*].hostPort
  require: item == 0
  message: the container takes port ${item} of the node
  hint: remove hostPort, and expose the port with a Service
  examples:
    fail:
      - container: {ports: [{containerPort: 80, hostPort: 80}]}
    pass:
      - container: {ports: [{containerPort: 80}, {containerPort: 81, hostPort: 0}]}

- id: probe-host
  summary: A probe or a lifecycle hook makes the kubelet call another host (from 1.34).
  match: {scope: container}
  each: [livenessProbe, readinessProbe, startupProbe, lifecycle.postStart, lifecycle.preStop]
  when: cluster.minor >= 34
  require: item.?httpGet.host.orValue("") == "" && item.?tcpSocket.host.orValue("") == ""
  message: a probe or a lifecycle hook may not set host
  hint: remove host; the kubelet then calls the pod
  examples:
    fail:
      - container: {livenessProbe: {httpGet: {host: example.com, port: 80}}}
      - container: {lifecycle: {preStop: {tcpSocket: {host: example.com, port: 80}}}}
    pass:
      - container: {livenessProbe: {httpGet: {port: 80}}}
      - {kube-version: 1.33, container: {livenessProbe: {httpGet: {host: example.com, port: 80}}}}

- id: apparmor
  summary: A pod or container turns AppArmor off.
  match: {scope: pod}
  each: *security-contexts
  require: item.?appArmorProfile.type.orValue("RuntimeDefault") in ["RuntimeDefault", "Localhost"]
  at: appArmorProfile.type
  message: the AppArmor profile may not be ${item.appArmorProfile.type}
  hint: use RuntimeDefault or Localhost
  examples:
    fail:
      - container: {securityContext: {appArmorProfile: {type: Unconfined}}}
    pass:
      - pod: {spec: {securityContext: {appArmorProfile: {type: Localhost}}}}

- id: profile-annotations
  summary: An annotation turns off AppArmor or, before 1.19, seccomp.
  match: {scope: pod}
  let:
    set: pod.metadata.annotations
    refused: >-
      set.filter(key, !string(set[key]).startsWith("localhost/") && (
        key.startsWith("container.apparmor.security.beta.kubernetes.io/") && !(set[key] in ["", "runtime/default"])
        || cluster.minor < 19 && key.matches("^(container[.])?seccomp[.]security[.]alpha[.]kubernetes[.]io/")
        && !(set[key] in ["runtime/default", "docker/default"])))
  require: size(refused) == 0
  at: metadata.annotations
  message: ${refused} must name the runtime's default profile or a local one
  hint: use runtime/default or localhost/NAME
  examples:
    fail:
      - pod: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}}
      - {kube-version: 1.18, pod: {metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}}}
    pass:
      - pod: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/mine}}}
      - pod: {metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: unconfined}}}

- id: selinux
  summary: A pod or container sets an SELinux user or role, or a type that is not a container's.
  match: {scope: pod}
  each: *security-contexts
  let:
    options: item.?seLinuxOptions.orValue({})
  require: >-
    options.?user.orValue("") == "" && options.?role.orValue("") == ""
    && options.?type.orValue("") in ["", "container_t", "container_init_t", "container_kvm_t"]
    + (cluster.minor >= 31 ? ["container_engine_t"] : [])
  at: seLinuxOptions
  message: seLinuxOptions may set no user, no role, and only a container type
  hint: keep to level and the type container_t, container_init_t, container_kvm_t or, from 1.31, container_engine_t
  examples:
    fail:
      - container: {securityContext: {seLinuxOptions: {type: spc_t}}}
      - pod: {spec: {securityContext: {seLinuxOptions: {user: root}}}}
      - {kube-version: 1.30, container: {securityContext: {seLinuxOptions: {type: container_engine_t}}}}
    pass:
      - container: {securityContext: {seLinuxOptions: {type: container_engine_t, level: s0}}}

- id: proc-mount
  summary: A container unmasks /proc (allowed from 1.35 in a user namespace).
  match: {scope: container}
  when: cluster.minor < 35 || pod.spec.?hostUsers.orValue(true) != false
  require: container.?securityContext.procMount.orValue("Default") == "Default"
  at: securityContext.procMount
  message: procMount must be Default
  hint: remove procMount
  examples:
    fail:
      - container: {securityContext: {procMount: Unmasked}}
      - {kube-version: 1.34, pod: {spec: {hostUsers: false}}, container: {securityContext: {procMount: Unmasked}}}
    pass:
      - {kube-version: 1.35, pod: {spec: {hostUsers: false}}, container: {securityContext: {procMount: Unmasked}}}

- id: seccomp
  summary: A pod or container turns seccomp off.
  match: {scope: pod}
  each: *security-contexts
  require: item.?seccompProfile.type.orValue("RuntimeDefault") in ["RuntimeDefault", "Localhost"]
  at: seccompProfile.type
  message: the seccomp profile may not be ${item.seccompProfile.type}
  hint: use RuntimeDefault or Localhost
  examples:
    fail:
      - pod: {spec: {securityContext: {seccompProfile: {type: Unconfined}}}}
    pass:
      - container: {securityContext: {seccompProfile: {type: RuntimeDefault}}}

- id: sysctls
  summary: A pod sets a sysctl that is not known to be safe.
  match: {scope: pod}
  each: spec.securityContext.sysctls[*].name
  let:
    safeFrom: >-
      {"kernel.shm_rmid_forced": 0, "net.ipv4.ip_local_port_range": 0, "net.ipv4.tcp_syncookies": 0,
      "net.ipv4.ping_group_range": 0, "net.ipv4.ip_unprivileged_port_start": 0, "net.ipv4.ip_local_reserved_ports": 27,
      "net.ipv4.tcp_keepalive_time": 29, "net.ipv4.tcp_fin_timeout": 29, "net.ipv4.tcp_keepalive_intvl": 29,
      "net.ipv4.tcp_keepalive_probes": 29, "net.ipv4.tcp_rmem": 32, "net.ipv4.tcp_wmem": 32,
      "net.ipv4.tcp_slow_start_after_idle": 37, "net.ipv4.tcp_notsent_lowat": 37}
  require: item in safeFrom && safeFrom[item] <= cluster.minor
  message: the sysctl ${item} is not in this version's safe set
  hint: remove it
  examples:
    fail:
      - pod: {spec: {securityContext: {sysctls: [{name: net.core.somaxconn, value: "1024"}]}}}
      - {kube-version: 1.28, pod: {spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}]}}}}
    pass:
      - {kube-version: 1.29, pod: {spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_fin_timeout}]}}}}
