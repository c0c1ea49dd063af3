# For clouds without Octavia. The API server's floating IP goes to a control plane
# machine, so the control plane is not highly available.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: patch-cluster.yaml
