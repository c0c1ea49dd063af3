apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../../../../kustomize/v1beta2/external-cloud-provider
components:
  - ../components/common
