# A patch replaces a list in a custom resource whole, so provider-id is said again.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: "${CLUSTER_NAME}-md-0"
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - name: provider-id
              value: "openstack:///{{ instance_id }}"
            - name: cloud-provider
              value: external
