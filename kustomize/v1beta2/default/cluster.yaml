apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: "${CLUSTER_NAME}"
  labels:
    cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
        - "${POD_CIDR:=192.168.0.0/16}"
    services:
      cidrBlocks:
        - "${SERVICE_CIDR:=10.96.0.0/12}"
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: "${CLUSTER_NAME}-control-plane"
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: "${CLUSTER_NAME}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  apiServer:
    managedLoadBalancer:
      enabled: true
  externalNetwork:
    id: "${OPENSTACK_EXTERNAL_NETWORK_ID}"
  identityRef:
    type: Secret
    name: "${CLUSTER_NAME}-cloud-config"
    cloudName: "${OPENSTACK_CLOUD:=openstack}"
  managedSecurityGroups:
    # The template does not choose a CNI, so it cannot know which ports to open between nodes.
    allowAllInClusterTraffic: true
  managedSubnets:
    - cidr: "${OPENSTACK_NODE_CIDR:=10.8.0.0/24}"
      dnsNameservers:
        - "${OPENSTACK_DNS_NAMESERVER}"
---
apiVersion: v1
kind: Secret
metadata:
  name: "${CLUSTER_NAME}-cloud-config"
  labels:
    # Nothing owns this Secret, so clusterctl move would leave it behind.
    clusterctl.cluster.x-k8s.io/move: "true"
data:
  clouds.yaml: "${OPENSTACK_CLOUD_YAML_B64}"
