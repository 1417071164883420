"""Lists the constant defaults. `{}` is a struct that is always there, with its own defaults."""

from harness.model import Json

_TCP = {"protocol": "TCP"}
_FILE_MODE = {"defaultMode": 0o644}
_CONTAINER = {
    "resources": {},
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
}
_RBD = {"keyring": "/etc/ceph/keyring", "pool": "rbd", "user": "admin"}
_SCALE_IO = {"fsType": "xfs", "storageMode": "ThinProvisioned"}
_MATCH_ALL: Json = {"matchPolicy": "Equivalent", "namespaceSelector": {}, "objectSelector": {}}
_WEBHOOK = {
    **_MATCH_ALL,
    "clientConfig": {},
    "failurePolicy": "Fail",
    "reinvocationPolicy": "Never",
    "timeoutSeconds": 10,
}
_BETA_WEBHOOK = {
    "admissionReviewVersions": ["v1beta1"],
    "failurePolicy": "Ignore",
    "matchPolicy": "Exact",
    "sideEffects": "Unknown",
    "timeoutSeconds": 30,
}
_WITH_SPEC = """
    admissionregistration.ValidatingAdmissionPolicy admissionregistration.ValidatingAdmissionPolicyBinding
    apiregistration.APIService apps.DaemonSet apps.Deployment apps.ReplicaSet apps.StatefulSet
    autoscaling.HorizontalPodAutoscaler batch.CronJob batch.Job batch.JobTemplateSpec coordination.Lease
    core.LimitRange core.PersistentVolume core.PersistentVolumeClaim core.PersistentVolumeClaimTemplate
    core.Pod core.PodTemplateSpec core.ReplicationController core.ResourceQuota core.Service
    flowcontrol.FlowSchema flowcontrol.PriorityLevelConfiguration networking.Ingress networking.IngressClass
    networking.NetworkPolicy policy.PodDisruptionBudget policy.PodSecurityPolicy storage.CSIDriver
"""

CONSTANTS: dict[str, Json] = {
    **{name: {"spec": {}} for name in _WITH_SPEC.split()},
    "admissionregistration.MatchResources": _MATCH_ALL,
    "admissionregistration.MutatingWebhook": _WEBHOOK,
    "admissionregistration.NamedRuleWithOperations": {"scope": "*"},
    "admissionregistration.RuleWithOperations": {"scope": "*"},
    "admissionregistration.ServiceReference": {"port": 443},
    "admissionregistration.ValidatingAdmissionPolicySpec": {"failurePolicy": "Fail"},
    "admissionregistration.ValidatingWebhook": _WEBHOOK,
    "admissionregistration.v1beta1.MutatingWebhook": _BETA_WEBHOOK,
    "admissionregistration.v1beta1.ValidatingWebhook": _BETA_WEBHOOK,
    "apiextensions.v1beta1.CustomResourceDefinitionSpec": {"scope": "Namespaced"},
    "apiregistration.ServiceReference": {"port": 443},
    "apps.DaemonSetSpec": {"revisionHistoryLimit": 10, "template": {}, "updateStrategy": {}},
    "apps.DaemonSetUpdateStrategy": {"type": "RollingUpdate"},
    "apps.DeploymentSpec": {
        "progressDeadlineSeconds": 600,
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "strategy": {},
        "template": {},
    },
    "apps.DeploymentStrategy": {"type": "RollingUpdate"},
    "apps.ReplicaSetSpec": {"replicas": 1, "template": {}},
    "apps.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    "apps.StatefulSetSpec": {
        "persistentVolumeClaimRetentionPolicy": {},
        "podManagementPolicy": "OrderedReady",
        "replicas": 1,
        "revisionHistoryLimit": 10,
        "template": {},
        "updateStrategy": {},
    },
    "autoscaling.ContainerResourceMetricSource": {"target": {}},
    "autoscaling.ExternalMetricSource": {"metric": {}, "target": {}},
    "autoscaling.HorizontalPodAutoscalerSpec": {"minReplicas": 1, "scaleTargetRef": {}},
    "autoscaling.ObjectMetricSource": {"describedObject": {}, "metric": {}, "target": {}},
    "autoscaling.PodsMetricSource": {"metric": {}, "target": {}},
    "autoscaling.ResourceMetricSource": {"target": {}},
    "batch.CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "failedJobsHistoryLimit": 1,
        "jobTemplate": {},
        "successfulJobsHistoryLimit": 3,
        "suspend": False,
    },
    "batch.JobSpec": {"template": {}},
    "batch.PodFailurePolicyOnPodConditionsPattern": {"status": "True"},
    "core.AzureDiskVolumeSource": {
        "cachingMode": "ReadWrite",
        "fsType": "ext4",
        "kind": "Shared",
        "readOnly": False,
    },
    "core.ConfigMapVolumeSource": _FILE_MODE,
    "core.Container": _CONTAINER,
    "core.ContainerPort": _TCP,
    "core.DownwardAPIVolumeSource": _FILE_MODE,
    "core.EndpointPort": _TCP,
    "core.EphemeralContainer": _CONTAINER,
    "core.GRPCAction": {"service": ""},
    "core.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "core.HostPathVolumeSource": {"type": ""},
    "core.ISCSIPersistentVolumeSource": {"iscsiInterface": "default"},
    "core.ISCSIVolumeSource": {"iscsiInterface": "default"},
    "core.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.PersistentVolumeClaimSpec": {"resources": {}, "volumeMode": "Filesystem"},
    "core.PersistentVolumeSpec": {"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"},
    "core.PodSpec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    },
    "core.PodTemplate": {"template": {}},
    "core.PreferredSchedulingTerm": {"preference": {}},
    "core.Probe": {"failureThreshold": 3, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1},
    "core.ProjectedVolumeSource": _FILE_MODE,
    "core.RBDPersistentVolumeSource": _RBD,
    "core.RBDVolumeSource": _RBD,
    "core.ReplicationControllerSpec": {"replicas": 1},
    "core.ResourceFieldSelector": {"divisor": "0"},
    "core.ScaleIOPersistentVolumeSource": _SCALE_IO,
    "core.ScaleIOVolumeSource": _SCALE_IO,
    "core.Secret": {"type": "Opaque"},
    "core.SecretVolumeSource": _FILE_MODE,
    "core.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
    "core.ServicePort": _TCP,
    "core.ServiceSpec": {"sessionAffinity": "None", "type": "ClusterIP"},
    "core.WeightedPodAffinityTerm": {"podAffinityTerm": {}},
    "discovery.EndpointPort": {**_TCP, "name": ""},
    "flowcontrol.FlowSchemaSpec": {"matchingPrecedence": 1000, "priorityLevelConfiguration": {}},
    "flowcontrol.LimitedPriorityLevelConfiguration": {"limitResponse": {}},
    "flowcontrol.QueuingConfiguration": {"handSize": 8, "queueLengthLimit": 50, "queues": 64},
    "networking.HTTPIngressPath": {"backend": {}},
    "networking.IngressClassParametersReference": {"scope": "Cluster"},
    "networking.IngressServiceBackend": {"port": {}},
    "networking.NetworkPolicyPort": _TCP,
    "networking.NetworkPolicySpec": {"podSelector": {}},
    "networking.v1beta1.HTTPIngressPath": {"pathType": "ImplementationSpecific"},
    "extensions.v1beta1.HTTPIngressPath": {"pathType": "ImplementationSpecific"},
    "policy.IDRange": {"max": 0, "min": 0},
    "policy.PodSecurityPolicySpec": {
        "allowPrivilegeEscalation": True,
        "fsGroup": {},
        "runAsUser": {},
        "seLinux": {},
        "supplementalGroups": {},
    },
    "rbac.ClusterRoleBinding": {"roleRef": {}},
    "rbac.RoleBinding": {"roleRef": {}},
    "rbac.RoleRef": {"apiGroup": "rbac.authorization.k8s.io"},
    "scheduling.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority", "value": 0},
    "storage.CSIDriverSpec": {
        "attachRequired": True,
        "fsGroupPolicy": "ReadWriteOnceWithFSType",
        "podInfoOnMount": False,
        "requiresRepublish": False,
        "seLinuxMount": False,
        "storageCapacity": False,
        "volumeLifecycleModes": ["Persistent"],
    },
    "storage.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
}
