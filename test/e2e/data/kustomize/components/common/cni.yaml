apiVersion: v1
kind: ConfigMap
metadata:
  name: "${CLUSTER_NAME}-cni"
# Cluster API's test framework sets this to a JSON map that holds the CNI's manifests.
data: ${CNI_RESOURCES}
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: "${CLUSTER_NAME}-cni"
spec:
  strategy: ApplyOnce
  clusterSelector:
    matchLabels:
      cni: "${CLUSTER_NAME}-cni"
  resources:
    - kind: ConfigMap
      name: "${CLUSTER_NAME}-cni"
