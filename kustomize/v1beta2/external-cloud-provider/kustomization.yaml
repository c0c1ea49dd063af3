# Runs the OpenStack cloud controller manager in the new cluster, which gives nodes
# their addresses and zones, and Services their load balancers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - ../../addons/cloud-controller-manager
  - resource-set.yaml
patches:
  - path: patch-control-plane.yaml
  - path: patch-workers.yaml
