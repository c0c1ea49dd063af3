apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: OpenStackCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  apiServerLoadBalancer:
    enabled: false
