# A JobManager starts its TaskManagers as pods, and keeps its leadership in ConfigMaps.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidemark
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidemark
rules:
  - apiGroups: [""]
    resources: [pods, configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [apps]
    resources: [deployments, deployments/finalizers]
    verbs: [get, list, watch, create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tidemark
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: tidemark}
subjects:
  - {kind: ServiceAccount, name: tidemark}
