# Gives every machine a port on each of two networks that the test creates.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../default
patches:
  - path: patch-ports.yaml
    target:
      kind: OpenStackMachineTemplate
