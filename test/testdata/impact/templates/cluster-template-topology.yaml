apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  topology:
    class: pond
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: 1
    workers:
      machineDeployments:
      - {class: worker, name: md-0, replicas: 2}
    variables:
    - {name: image, value: "${IMAGE}"}
    - {name: size, value: small}
