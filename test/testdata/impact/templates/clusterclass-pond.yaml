apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata:
  name: pond
spec:
  infrastructure:
    ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondClusterTemplate, name: pond}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: pond-cp}
    machineInfrastructure:
      ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: pond-machine}
  workers:
    machineDeployments:
    - class: worker
      template:
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: pond-worker}
        infrastructure:
          ref: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: pond-machine}
  variables:
  - name: image
    required: true
    schema:
      openAPIV3Schema: {type: string, maxLength: 200}
  - name: size
    required: false
    schema:
      openAPIV3Schema: {type: string, enum: [small, medium, large], default: small}
  - name: proxy
    required: false
    schema:
      openAPIV3Schema:
        type: object
        properties:
          url: {type: string, pattern: ^http}
          bypass: {type: string}
  - {name: note, required: false, schema: {openAPIV3Schema: {type: string}}}
  patches:
  - name: machines
    description: The image and the size
    definitions:
    - selector:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: PondMachineTemplate
        matchResources: {machineDeploymentClass: {names: [worker]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/image
        valueFrom: {variable: image}
      - op: add
        path: /spec/template/spec/size
        valueFrom: {variable: size}
  - name: proxy
    enabledIf: "{{ if .proxy }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: controlplane.cluster.x-k8s.io/v1beta1
        kind: KubeadmControlPlaneTemplate
        matchResources: {controlPlane: true}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/preKubeadmCommands/-
        valueFrom:
          template: export PROXY={{ .proxy.url }}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: PondClusterTemplate
metadata: {name: pond}
spec: {template: {spec: {port: 6443}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: pond-cp}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        preKubeadmCommands: [modprobe overlay]
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: PondMachineTemplate
metadata: {name: pond-machine}
spec:
  template:
    spec:
      diskGB: 20
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: pond-worker}
spec:
  template:
    spec:
      preKubeadmCommands: [swapoff -a]
