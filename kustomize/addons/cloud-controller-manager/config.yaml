apiVersion: v1
kind: Secret
metadata:
  name: "${CLUSTER_NAME}-cloud-controller-config"
type: addons.cluster.x-k8s.io/resource-set
stringData:
  config.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
      name: cloud-controller-config
      namespace: kube-system
    data:
      clouds.yaml: "${OPENSTACK_CLOUD_YAML_B64}"
    stringData:
      cloud.conf: |
        [Global]
        use-clouds = true
        clouds-file = /etc/openstack/clouds.yaml
        cloud = ${OPENSTACK_CLOUD:=openstack}

        [LoadBalancer]
        floating-network-id = ${OPENSTACK_EXTERNAL_NETWORK_ID}
