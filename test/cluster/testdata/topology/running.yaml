# A class whose results hold no random name, with a Cluster that sets only what it must.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: sample}
spec:
  topology:
    classRef: {name: toy}
    version: v1.34.0
    controlPlane: {replicas: 3}
    variables: [{name: zone, value: north}, {name: owner, value: ops}]
    workers:
      machineDeployments: [{name: small, class: small}, {name: large, class: large}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: toy}
spec:
  infrastructure:
    templateRef: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: toy}
  controlPlane:
    metadata: {labels: {role: first}}
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: toy}
    machineInfrastructure:
      templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: small}
  workers:
    machineDeployments:
    - class: small
      minReadySeconds: 5
      bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: toy}}
      infrastructure: {templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: small}}
    - class: large
      bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: toy}}
      infrastructure: {templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: large}}
  variables:
  - {name: zone, required: true, schema: {openAPIV3Schema: {type: string, enum: [north, south]}}}
  - {name: owner, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: proxy, required: false, schema: {openAPIV3Schema: {type: string}}}
  patches:
  - name: zone
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches: [{op: add, path: /spec/template/spec/zone, valueFrom: {variable: zone}}]
  - name: machines
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, matchResources: {controlPlane: true, machineDeploymentClass: {names: [small]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/owner, valueFrom: {variable: owner}}
      - {op: add, path: /spec/template/spec/image, valueFrom: {template: "image-{{ .builtin.cluster.topology.version }}"}}
      - {op: add, path: /spec/template/spec/cores, value: 2}
  - name: proxy
    enabledIf: "{{ if .proxy }}true{{ end }}"
    definitions:
    - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [large]}}}
      jsonPatches: [{op: add, path: /spec/template/spec/preKubeadmCommands/-, valueFrom: {template: "export PROXY={{ .proxy }}"}}]
  - name: kubeadm
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-, valueFrom: {template: "echo {{ .zone }}"}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/dns, value: {imageRepository: registry.test}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/certificatesDir, value: /etc/pki}
      - {op: add, path: /spec/template/spec/remediation, value: {maxRetry: 2}}
---
{apiVersion: toys.example/v1, kind: ToyClusterTemplate, metadata: {name: toy}, spec: {template: {spec: {size: 1}}}}
---
{apiVersion: toys.example/v1, kind: ToyMachineTemplate, metadata: {name: small}, spec: {template: {spec: {cores: 1, disk: 10}}}}
---
{apiVersion: toys.example/v1, kind: ToyMachineTemplate, metadata: {name: large}, spec: {template: {spec: {cores: 8, disk: 10}}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: toy}
spec: {template: {spec: {kubeadmConfigSpec: {clusterConfiguration: {imageRepository: registry.test}, preKubeadmCommands: [swapoff -a]}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: toy}
spec: {template: {metadata: {labels: {pool: any}}, spec: {preKubeadmCommands: [swapoff -a], verbosity: 2}}}
