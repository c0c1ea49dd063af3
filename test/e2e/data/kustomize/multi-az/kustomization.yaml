# Spreads the control plane over two availability zones, with a pool of workers in each.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
  - workers.yaml
patches:
  - path: patch-zones.yaml
    target:
      kind: OpenStackCluster
