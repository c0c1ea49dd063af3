# A control plane without machines, v1beta2's kubeadm arguments, an external patch, and a class in its own namespace.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: demo, namespace: team}
spec:
  topology:
    classRef: {name: hosted, namespace: classes}
    version: v1.34.1+hosted1
    variables:
    - {name: labels, value: {tier: web}}
    workers:
      machineDeployments:
      - {name: md-0, class: virtual, replicas: 1}
      machinePools:
      - {name: system, class: system, variables: {overrides: [{name: registry, value: {host: mirror.example}}]}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: hosted, namespace: classes}
spec:
  infrastructure:
    templateRef: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: hosted}
  controlPlane:
    templateRef: {apiVersion: toys.example/v1, kind: ToyControlPlaneTemplate, name: hosted}
  workers:
    machineDeployments:
    - class: virtual
      bootstrap: &bootstrap
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: hosted}
      infrastructure: &machine
        templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: hosted}
    machinePools:
    - {class: system, bootstrap: *bootstrap, infrastructure: *machine}
  variables:
  - {name: labels, required: false, schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}, maxProperties: 9}}}
  - {name: inPlace, required: false, schema: {openAPIV3Schema: {type: boolean}}}
  - name: registry
    required: false
    schema:
      openAPIV3Schema: {type: object, required: [host], properties: {host: {type: string, minLength: 1}, port: {type: integer, default: 5000}}}
  patches:
  - name: plane
    definitions:
    - selector: &plane {apiVersion: toys.example/v1, kind: ToyControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/resources/-
        valueFrom:
          template: |
            kind: Service
            metadata: {name: {{ .builtin.controlPlane.name | quote }}, namespace: {{ .builtin.cluster.topology.classRef.namespace }}}
  - name: in-place
    enabledIf: "{{ .inPlace }}"
    definitions:
    - selector: *plane
      jsonPatches: [{op: replace, path: /spec/template/spec/surge, value: 0}]
  - name: nodes
    definitions:
    - selector: &nodes
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: ["*"]}, machinePoolClass: {names: ["*"]}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/joinConfiguration/nodeRegistration/kubeletExtraArgs/-
        valueFrom:
          template: |
            name: node-labels
            value: worker={{ (.builtin.machineDeployment | default .builtin.machinePool).topologyName }}{{ range $k, $v := .labels }},{{ $k }}={{ $v }}{{ end }}
  - name: registry
    enabledIf: '{{ not (empty .registry) }}'
    definitions:
    - selector: *nodes
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands, valueFrom: {template: '["login {{ .registry.host }}:{{ .registry.port }}"]'}}
  - name: virtual-machine
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, matchResources: {machineDeploymentClass: {names: [virtual]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/machine/spec/volumes/0/disk/image, valueFrom: {template: "node:{{ .builtin.machineDeployment.version }}"}}
  - {name: extension, external: {generatePatchesExtension: generate.toys, settings: {level: "1"}}}
---
apiVersion: toys.example/v1
kind: ToyClusterTemplate
metadata: {name: hosted, namespace: classes}
spec: {template: {spec: {zone: north}}}
---
apiVersion: toys.example/v1
kind: ToyControlPlaneTemplate
metadata: {name: hosted, namespace: classes}
spec: {template: {spec: {surge: 1, resources: []}}}
---
apiVersion: toys.example/v1
kind: ToyMachineTemplate
metadata: {name: hosted, namespace: classes}
spec: {template: {spec: {machine: {spec: {volumes: [{name: root, disk: {}}]}}}}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: hosted, namespace: classes}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: cloud-provider, value: external}]}}}}}
