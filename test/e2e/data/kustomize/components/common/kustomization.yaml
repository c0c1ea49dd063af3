# What every test cluster needs: a CNI, and settings that make a failed run easy to
# read and to clean up. The patches touch only fields that both APIs spell alike.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - cni.yaml
# Targets go by kind alone: a target's name is a regular expression, which ${CLUSTER_NAME} does not match.
patches:
  - path: patch-cluster.yaml
    target:
      kind: Cluster
  - path: patch-openstack-cluster.yaml
    target:
      kind: OpenStackCluster
  - path: patch-machines.yaml
    target:
      kind: OpenStackMachineTemplate
  - path: patch-control-plane.yaml
    target:
      kind: KubeadmControlPlane
  - path: patch-workers.yaml
    target:
      kind: KubeadmConfigTemplate
