# Habits of providers' v1beta1 classes: variables in every name, a list that a first patch creates,
# empty defaults that print as null, a shared schema, a file whose content is a variable, and cloud-init's {{ }}.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: "${CLUSTER_NAME}"}
spec:
  topology:
    class: ${CLUSTER_CLASS_NAME}
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: ${CONTROL_PLANE_MACHINE_COUNT}
    variables:
    - {name: address, value: "${ADDRESS:=192.0.2.1}"}
    - {name: keys, value: [first-key, second-key]}
    - {name: machines, value: {worker: {cores: 8}}}
    - name: balancer
      value: |
        kind: Pod
        spec: {containers: [{env: [{name: address, value: ADDRESS}]}]}
    workers:
      machineDeployments:
      - {name: md-0, class: "${CLUSTER_CLASS_NAME}-worker", failureDomain: north}
      machinePools:
      - {name: mp-0, class: pool, replicas: 1, variables: {overrides: [{name: keys, value: []}]}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: "${CLUSTER_CLASS_NAME}"}
spec:
  infrastructure:
    ref: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: "${CLUSTER_CLASS_NAME}"}
  controlPlane:
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: "${CLUSTER_CLASS_NAME}"}
    machineInfrastructure: &machine
      ref: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: "${CLUSTER_CLASS_NAME}"}
    machineHealthCheck: {maxUnhealthy: 100%, unhealthyConditions: [{type: Ready, status: "False", timeout: 300s}]}
  workers:
    machineDeployments:
    - class: ${CLUSTER_CLASS_NAME}-worker
      template: &worker
        metadata: {}
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: "${CLUSTER_CLASS_NAME}"}
        infrastructure: *machine
    machinePools:
    - {class: pool, template: *worker}
  variables:
  - {name: address, required: true, metadata: {labels: {shown: "yes"}}, schema: {openAPIV3Schema: {type: string, format: ipv4, example: 192.0.2.9}}}
  - {name: balancer, required: true, schema: {openAPIV3Schema: {type: string}}}
  - {name: keys, required: false, schema: {openAPIV3Schema: {type: array, items: {type: string}, default: []}}}
  - {name: tag, required: true, schema: {openAPIV3Schema: {type: string, default: ""}}}
  - {name: registry, required: true, schema: {openAPIV3Schema: {type: string, default: ""}}}
  - {name: tainted, required: false, schema: {openAPIV3Schema: {type: boolean, default: false}}}
  - name: machines
    required: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          controlPlane: &size {type: object, properties: {cores: {type: integer, default: 2}, disk: {type: string, enum: [raw, thin]}}}
          worker: *size
  patches:
  - name: lists
    definitions:
    - selector: &bootstrap
        apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
        kind: KubeadmConfigTemplate
        matchResources: {machineDeploymentClass: {names: ["${CLUSTER_CLASS_NAME}-worker"]}, machinePoolClass: {names: [pool]}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/files, value: []}
      - {op: add, path: /spec/template/spec/postKubeadmCommands, value: []}
  - name: keys
    enabledIf: "{{ if .keys }}true{{end}}"
    definitions:
    - selector: *bootstrap
      jsonPatches:
      - {op: add, path: /spec/template/spec/users, valueFrom: {template: "- {name: root, sshAuthorizedKeys: {{ .keys }}}"}}
      - op: add
        path: /spec/template/spec/files/-
        valueFrom:
          template: |
            path: /etc/host
            permissions: "0644"
            content: |
              {{ `{{ ds.meta_data.hostname }}` }} {{ .builtin.cluster.name }}
  - name: control-plane
    definitions:
    - selector: &plane {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/files/0/content, valueFrom: {template: '{{ printf "%q" (regexReplaceAll "ADDRESS" .balancer .address) }}'}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/etcd, valueFrom: {template: "local:\n  imageTag: {{ .tag }}\n"}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/apiServer/extraArgs/cloud-provider, value: external}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/controllerManager/extraArgs, valueFrom: {template: "cluster-name: {{ .builtin.cluster.name }}"}}
  - name: registry
    enabledIf: '{{ ne .registry "" }}'
    definitions:
    - selector: *plane
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/imageRepository, valueFrom: {variable: registry}}
  - name: untainted
    enabledIf: "{{ not .tainted }}"
    definitions:
    - selector: *plane
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/nodeRegistration/taints, value: []}
  - name: old-versions
    enabledIf: '{{ and (semverCompare "<= v1.40" .builtin.controlPlane.version) (ne .address "") }}'
    definitions:
    - selector: *plane
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/joinConfiguration/nodeRegistration/kubeletExtraArgs/node-ip, valueFrom: {variable: address}}
  - name: control-plane-size
    enabledIf: "{{ if .machines.controlPlane }}true{{ end }}"
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/cores, valueFrom: {variable: machines.controlPlane.cores}}
  - name: worker-size
    definitions:
    - selector: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, matchResources: {machineDeploymentClass: {names: ["*-worker"]}}}
      jsonPatches:
      - {op: replace, path: /spec/template/spec/cores, valueFrom: {variable: machines.worker.cores}}
      - {op: add, path: /spec/template/spec/image, valueFrom: {template: 'node:{{ .builtin.machineDeployment.version | replace "+" "_" }}'}}
---
apiVersion: toys.example/v1
kind: ToyClusterTemplate
metadata: {name: "${CLUSTER_CLASS_NAME}"}
spec: {template: {spec: {}}}
---
apiVersion: toys.example/v1
kind: ToyMachineTemplate
metadata: {name: "${CLUSTER_CLASS_NAME}"}
spec: {template: {spec: {cores: 1}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: "${CLUSTER_CLASS_NAME}"}
spec:
  template:
    spec:
      machineTemplate: {nodeDrainTimeout: 1s}
      kubeadmConfigSpec:
        clusterConfiguration: {apiServer: {extraArgs: {profiling: "false"}}}
        initConfiguration: {nodeRegistration: {name: "{{ local_hostname }}"}}
        joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {cloud-provider: external}}}
        files: [{path: /etc/kubernetes/manifests/balancer.yaml, owner: "root:root"}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: "${CLUSTER_CLASS_NAME}"}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {name: "{{ local_hostname }}"}}}}}
