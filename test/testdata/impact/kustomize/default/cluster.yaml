apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
  labels: {cni: plain}
spec:
  clusterNetwork:
    pods: {cidrBlocks: [10.1.0.0/16]}
  controlPlaneRef:
    apiVersion: controlplane.cluster.x-k8s.io/v1beta1
    kind: KubeadmControlPlane
    name: ${CLUSTER_NAME}-cp
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: PondCluster
    name: ${CLUSTER_NAME}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: PondCluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  port: 6443
  network:
    name: ${NETWORK}
    mtu: 1500
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: ${CLUSTER_NAME}-cp
spec:
  replicas: 1
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    nodeDrainTimeout: 1m
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: PondMachineTemplate
      name: ${CLUSTER_NAME}-small
  kubeadmConfigSpec:
    clusterConfiguration:
      certificatesDir: /etc/pki
      dns: {imageTag: v1.12.1}
      apiServer:
        extraArgs:
          v: "2"
          audit-log-path: /var/log/audit
    initConfiguration:
      nodeRegistration: {name: node}
    joinConfiguration:
      nodeRegistration: {name: "node"}
    files:
    - path: /etc/motd
      content: |
        Welcome
        to the pond
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: PondMachineTemplate
metadata:
  name: ${CLUSTER_NAME}-small
spec:
  template:
    spec:
      image: ${IMAGE}
      size: ${SIZE:=small}
      diskGB: 20
