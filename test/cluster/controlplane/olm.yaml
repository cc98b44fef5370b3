# A Go template for what a standard OLM installation has besides its CRDs.
apiVersion: v1
kind: Namespace
metadata:
  name: olm
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: Namespace
metadata:
  name: operators
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: olm-operator-serviceaccount, namespace: olm}
---
apiVersion: operators.coreos.com/v1
kind: OLMConfig
metadata: {name: cluster}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: global-operators, namespace: operators}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: olm-operators, namespace: olm}
spec: {targetNamespaces: [olm]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: aggregate-olm-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- {apiGroups: [operators.coreos.com], resources: [subscriptions], verbs: [create, update, patch, delete]}
- {apiGroups: [operators.coreos.com], resources: [catalogsources, clusterserviceversions, installplans], verbs: [delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: aggregate-olm-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [operators.coreos.com]
  resources: [catalogsources, clusterserviceversions, installplans, operatorgroups, subscriptions]
  verbs: [get, list, watch]
- apiGroups: [packages.operators.coreos.com]
  resources: [packagemanifests, packagemanifests/icon]
  verbs: [get, list, watch]
{{- range .Deployments}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{.}}
  namespace: olm
  labels: {app: {{.}} }
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: {{.}} }
  template:
    metadata:
      labels: {app: {{.}} }
    spec:
      serviceAccountName: olm-operator-serviceaccount
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: {{.}}
        image: localhost/{{.}}
        ports:
        - containerPort: {{if eq . "packageserver"}}5443{{else}}8080{{end}}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
{{- end}}
---
apiVersion: v1
kind: Service
metadata: {name: packageserver-service, namespace: olm}
spec:
  selector: {app: packageserver}
  ports: [{port: 5443}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.packages.operators.coreos.com}
spec:
  group: packages.operators.coreos.com
  version: v1
  groupPriorityMinimum: 2000
  versionPriority: 15
  service: {name: packageserver-service, namespace: olm, port: 5443}
  caBundle: {{.CABundle}}
