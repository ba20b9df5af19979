# What a node needs to route to the other nodes' pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: "system:k3s-controller" }
rules:
  - { apiGroups: [""], resources: [nodes], verbs: [get, list, watch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: "system:k3s-controller" }
roleRef: { kind: ClusterRole, name: "system:k3s-controller" }
subjects: [{ kind: User, name: "system:k3s-controller" }]
