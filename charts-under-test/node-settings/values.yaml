cpuManager:
  # none or static. To change it, drain each node and delete /var/lib/kubelet/cpu_manager_state.
  policy: static
  reconcilePeriod: 10s
# The static policy needs CPU that is set aside for the system.
reservedCpu: 500m
maxPods: 110
