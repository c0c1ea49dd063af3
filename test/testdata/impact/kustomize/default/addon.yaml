apiVersion: addons.cluster.x-k8s.io/v1beta1
kind: ClusterResourceSet
metadata:
  name: cni
spec:
  clusterSelector:
    matchLabels:
      cni: "plain"
  resources:
  - {kind: ConfigMap, name: cni}
  - {kind: Secret, name: cloud}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cni
data:
  cni.yaml: |
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: cni}
    spec:
      template:
        spec:
          hostNetwork: true
          containers:
          - name: cni
            image: registry.test/cni:v0.6.4
---
apiVersion: v1
kind: Secret
metadata:
  name: cloud
type: addons.cluster.x-k8s.io/resource-set
stringData:
  token: ${TOKEN:=hunter2}
  region: ${REGION}
