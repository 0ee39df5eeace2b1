apiVersion: v1
kind: Namespace
metadata:
  name: k0sway-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: k0sway-bootstrap
  namespace: k0sway-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: k0sway-bootstrap
rules:
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [k0scontrollerconfigs, k0sworkerconfigs]
    verbs: [list, watch]
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [k0scontrollerconfigs/status, k0sworkerconfigs/status]
    verbs: [patch]
  # To set blockOwnerDeletion on the bootstrap Secrets.
  - apiGroups: [bootstrap.cluster.x-k8s.io]
    resources: [k0scontrollerconfigs/finalizers, k0sworkerconfigs/finalizers]
    verbs: [update]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines, machinepools]
    verbs: [list, watch]
  - apiGroups: ['']
    resources: [secrets, configmaps]
    verbs: [get, create, patch]
  # The rest serves tunneling alone. Applying an owner reference may take the right to delete.
  - apiGroups: ['']
    resources: [nodes]
    verbs: [list]
  - apiGroups: ['']
    resources: [services, configmaps]
    verbs: [create, patch, delete]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: k0sway-bootstrap
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: k0sway-bootstrap }
subjects:
  - { kind: ServiceAccount, name: k0sway-bootstrap, namespace: k0sway-system }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: k0sway-bootstrap
  namespace: k0sway-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: k0sway-bootstrap
  namespace: k0sway-system
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: k0sway-bootstrap }
subjects:
  - { kind: ServiceAccount, name: k0sway-bootstrap, namespace: k0sway-system }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: k0sway-bootstrap
  namespace: k0sway-system
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: k0sway-bootstrap }
  template:
    metadata:
      labels: { app.kubernetes.io/name: k0sway-bootstrap }
    spec:
      serviceAccountName: k0sway-bootstrap
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: controller
          # Built from the Containerfile beside this file.
          image: k0sway-bootstrap:0.1.0
          args: ['--health-address=:8081', --lease-namespace=k0sway-system]
          ports:
            - { name: health, containerPort: 8081 }
          livenessProbe:
            httpGet: { path: /healthz, port: health }
            initialDelaySeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: health }
          resources:
            requests: { cpu: 50m, memory: 200Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
