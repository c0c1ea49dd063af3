# Uses every builtin variable, every kind of template, overrides and nested defaults.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: demo
  namespace: team
  labels: {tier: gold}
  annotations: {owner: platform}
spec:
  clusterNetwork:
    serviceDomain: cluster.local
    pods: {cidrBlocks: [10.1.0.0/16, "fd00::/48"]}
    services: {cidrBlocks: [10.2.0.0/16]}
  topology:
    classRef: {name: toy}
    version: 1.34.1
    controlPlane:
      replicas: 3
      metadata: {labels: {from: topology}}
      healthCheck: {enabled: true}
      variables: {overrides: [{name: machine, value: {size: large}}]}
    variables:
    - {name: zone, value: north}
    - {name: disks, value: [{name: root, gb: 2000000}, {name: data}]}
    - {name: tags, value: {b: "2", a: "yes"}}
    workers:
      machineDeployments:
      - {name: first, class: linux-worker, replicas: 2, metadata: {annotations: {from: topology}}}
      - name: a-name-that-is-long-enough-to-be-cut-short-by-the-controller
        class: linux-scaled
        variables: {overrides: [{name: proxy, value: "http://proxy:3128"}]}
      machinePools:
      - {name: pool, class: spot, replicas: 0, variables: {overrides: [{name: machine, value: {spot: true}}]}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: toy, namespace: team}
spec:
  kubernetesVersions: [v1.33.4, v1.34.0, v1.34.1]
  infrastructure:
    templateRef: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: toy}
    naming: {template: "{{ .cluster.name }}"}
  controlPlane:
    metadata: {labels: {from: class, only: class}}
    naming: {template: "{{ .cluster.name }}-cp-{{ .random }}"}
    healthCheck: {checks: {nodeStartupTimeoutSeconds: 600}}
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: toy}
    machineInfrastructure:
      templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: toy}
  workers:
    machineDeployments:
    - class: linux-worker
      metadata: {labels: {os: linux}}
      naming: {template: "{{ .machineDeployment.topologyName }}.{{ .random }}"}
      bootstrap: &bootstrap
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: toy}
      infrastructure: &machine
        templateRef: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: toy}
    - class: linux-scaled
      metadata: {annotations: {cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"}}
      bootstrap: *bootstrap
      infrastructure: *machine
    machinePools:
    - {class: spot, bootstrap: *bootstrap, infrastructure: *machine}
  variables:
  - {name: zone, required: true, schema: {openAPIV3Schema: {type: string, enum: [north, south]}}}
  - {name: proxy, required: false, schema: {openAPIV3Schema: {type: string, pattern: "^http"}}}
  - {name: tags, required: false, schema: {openAPIV3Schema: {type: object, additionalProperties: {type: string}}}}
  - name: machine
    required: true
    schema:
      openAPIV3Schema:
        type: object
        default: {spot: false}
        properties: {size: {type: string, default: small}, spot: {type: boolean, default: false}}
        x-kubernetes-validations: [{rule: "!self.spot || self.size == 'small'", message: spot machines are small}]
  - name: disks
    required: false
    schema:
      openAPIV3Schema:
        type: array
        maxItems: 2
        items: {type: object, required: [name], properties: {name: {type: string}, gb: {type: integer, minimum: 1, default: 10}}}
  patches:
  - name: cluster
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, matchResources: {infrastructureCluster: true}}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/zone, valueFrom: {variable: zone}}
      - {op: remove, path: /spec/template/spec/obsolete}
      - {op: add, path: /spec/template/spec/a~1b~0c, valueFrom: {variable: "disks[1].gb"}}
      - {op: add, path: /spec/template/spec/builtin, valueFrom: {template: "{{ toJson .builtin }}"}}
      - {op: add, path: /spec/template/metadata/labels/zone, valueFrom: {variable: zone}}
      - op: add
        path: /spec/template/spec/printed
        valueFrom:
          template: |
            pods: {{ index .builtin.cluster.network.pods 0 }}
            tags:
            {{- range $key, $value := .tags }}
              {{ $key }}: {{ $value }}
            {{- end }}
            sizes: [{{ range .disks }}{{ .gb }}, {{ end }}]
            json: {{ toJson .machine }}
            {{- with .machine }}
            size: {{ .size | upper | printf "%s!" | quote }}
            {{- end }}
            minor: {{ (semver .builtin.cluster.topology.version).Minor }}
            fallback: {{ default "none" .proxy }}
  - name: machines
    definitions:
    - selector:
        apiVersion: toys.example/v1
        kind: ToyMachineTemplate
        matchResources: {controlPlane: true, machineDeploymentClass: {names: ["linux-*"]}, machinePoolClass: {names: ["*"]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/builtin, valueFrom: {template: "{{ toJson .builtin }}"}}
      - {op: add, path: /spec/template/spec/machine, valueFrom: {variable: machine}}
      - {op: add, path: /spec/template/spec/disks/0, valueFrom: {variable: "disks[0]"}}
      - {op: add, path: /spec/template/spec/disks/0/first, value: true}
      - {op: add, path: /spec/template/spec/disks/-, value: {name: last}}
  - name: proxy
    enabledIf: "{{ if .proxy }}true{{ end }}"
    definitions:
    - selector:
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: [linux-worker, "*-scaled"]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/preKubeadmCommands/-, valueFrom: {template: "export HTTP_PROXY={{ .proxy }}"}}
  - name: new-versions
    enabledIf: '{{ semverCompare ">= 1.34" .builtin.controlPlane.version }}'
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - op: add
        path: /spec/template/spec/kubeadmConfigSpec/files
        valueFrom:
          template: |
            - path: /etc/{{ .builtin.controlPlane.name }}
              content: {{ .builtin.controlPlane.replicas | quote }}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files/-, value: {path: /etc/motd, content: hello}}
---
apiVersion: toys.example/v1
kind: ToyClusterTemplate
metadata: {name: toy, namespace: team}
spec: {template: {spec: {zone: unset, obsolete: true}}}
---
apiVersion: toys.example/v1
kind: ToyMachineTemplate
metadata: {name: toy, namespace: team}
spec: {template: {spec: {disks: [{name: own}]}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: toy, namespace: team}
spec:
  template:
    metadata: {labels: {only: template, own: template}}
    spec: {kubeadmConfigSpec: {preKubeadmCommands: [swapoff -a]}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: toy, namespace: team}
spec: {template: {spec: {preKubeadmCommands: [swapoff -a]}}}
