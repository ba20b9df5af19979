apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: bramble-backup }
rules:
  - apiGroups: [""]
    resources: [persistentvolumes, persistentvolumeclaims]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: bramble-backup }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bramble-backup }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes" }
