# clusterctl wants a components file in every release. This project has templates and
# no controller, so its components only record which release is in use.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - release.yaml
