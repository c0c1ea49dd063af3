# The class that cases.yaml edits. The order of the first three objects matters.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: demo}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}}
  topology:
    classRef: {name: toy}
    version: v1.34.1+build.2
    variables: [{name: v, value: text}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: toy}
spec:
  infrastructure:
    templateRef: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: toy}
  controlPlane:
    templateRef: {apiVersion: toys.example/v1, kind: ToyControlPlaneTemplate, name: toy}
  variables:
  - {name: v, required: false, schema: {openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}}
  patches:
  - name: only
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/out, valueFrom: {template: "{{ toJson .v }}"}}
---
apiVersion: toys.example/v1
kind: ToyClusterTemplate
metadata: {name: toy}
spec: {template: {spec: {text: a, list: [{a: b}], object: {a: b}, nothing: null}}}
---
apiVersion: toys.example/v1
kind: ToyControlPlaneTemplate
metadata: {name: toy}
spec: {template: {spec: {size: small}}}
