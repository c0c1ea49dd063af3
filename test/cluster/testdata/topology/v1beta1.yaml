# Uses v1beta1's field names, and the empty objects that conversion adds to kubeadm's templates.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: demo}
spec:
  topology:
    class: toy
    version: v1.34.1
    controlPlane: {replicas: 1}
    variables: [{name: registry, value: registry.example}]
    workers:
      machineDeployments:
      - {name: first, class: worker, machineHealthCheck: {enable: true}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: {name: toy}
spec:
  infrastructureNamingStrategy: {template: "{{ .cluster.name }}"}
  infrastructure:
    ref: {apiVersion: toys.example/v1, kind: ToyClusterTemplate, name: toy}
  controlPlane:
    namingStrategy: {template: "cp-{{ .random }}"}
    ref: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, name: toy}
    machineInfrastructure:
      ref: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: toy}
  workers:
    machineDeployments:
    - class: worker
      namingStrategy: {template: "md-{{ .random }}"}
      machineHealthCheck: {nodeStartupTimeout: 10m}
      template:
        metadata: {labels: {os: linux}}
        bootstrap:
          ref: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: toy}
        infrastructure:
          ref: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, name: toy}
  variables:
  - {name: registry, required: true, schema: {openAPIV3Schema: {type: string, minLength: 3}}}
  - {name: port, required: false, schema: {openAPIV3Schema: {type: integer, default: 6443}}}
  patches:
  - name: kubeadm
    definitions:
    - selector: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlaneTemplate, matchResources: {controlPlane: true}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/dns/imageRepository, valueFrom: {variable: registry}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/clusterConfiguration/etcd/local, value: {dataDir: /data}}
      - {op: add, path: /spec/template/spec/kubeadmConfigSpec/initConfiguration/localAPIEndpoint/bindPort, valueFrom: {variable: port}}
    - selector: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, matchResources: {machineDeploymentClass: {names: [worker]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/joinConfiguration/discovery/tlsBootstrapToken, valueFrom: {variable: builtin.machineDeployment.class}}
    - selector: {apiVersion: toys.example/v1, kind: ToyMachineTemplate, matchResources: {controlPlane: true, machineDeploymentClass: {names: [worker]}}}
      jsonPatches:
      - {op: add, path: /spec/template/spec/builtin, valueFrom: {template: "{{ toJson .builtin }}"}}
---
apiVersion: toys.example/v1
kind: ToyClusterTemplate
metadata: {name: toy}
spec: {template: {spec: {zone: north}}}
---
apiVersion: toys.example/v1
kind: ToyMachineTemplate
metadata: {name: toy}
spec: {template: {spec: {size: small}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: toy}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration: {imageRepository: other.example}
        initConfiguration: {nodeRegistration: {name: node}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: toy}
spec: {template: {spec: {joinConfiguration: {nodeRegistration: {name: node}}}}}
