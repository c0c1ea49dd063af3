version: 1
schemas: [crds]
targets:
- from: kustomize/*
  to: templates/cluster-template-{name}.yaml
  keep: [templates/cluster-template-topology.yaml]
