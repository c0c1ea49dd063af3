apiVersion: addons.cluster.x-k8s.io/v1beta1
kind: ClusterResourceSet
metadata:
  name: "${CLUSTER_NAME}-cloud-controller-manager"
spec:
  strategy: Reconcile
  clusterSelector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"
  resources:
    - kind: Secret
      name: "${CLUSTER_NAME}-cloud-controller-config"
    - kind: ConfigMap
      name: "${CLUSTER_NAME}-cloud-controller-manager"
