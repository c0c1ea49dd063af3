# Objects with many of the fields that an update may or may not change. The tests edit them.
apiVersion: example.test/v1
kind: Lock
metadata: {name: lock}
spec:
  river: avon
  region: north
  keeper: nobody
  height: 4
  mode: Manual
  sealed: true
  chamber: {length: 20, width: 5, wall: stone}
  gates: [{name: upper, wood: oak, paint: black}, {name: lower, wood: elm}]
  boats: [barge, canoe]
  fees: {day: 3, year: 90}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lake}
spec:
  replicas: 3
  version: v1.34.0
  remediation: {maxRetry: 2}
  machineTemplate:
    metadata: {labels: {role: first}}
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondMachineTemplate, name: lake}
      deletion: {nodeDrainTimeoutSeconds: 60}
  kubeadmConfigSpec:
    format: cloud-config
    verbosity: 2
    clusterConfiguration:
      certificatesDir: /etc/pki
      controlPlaneEndpoint: lake.test
      caCertificateValidityPeriodDays: 3000
      certificateValidityPeriodDays: 300
      dns: {imageTag: v1.12.1, imageRepository: registry.test}
      etcd: {external: {endpoints: ["https://etcd.test"], caFile: /ca, certFile: /cert, keyFile: /key}}
      apiServer: {extraArgs: [{name: a, value: "1"}, {name: b, value: "2"}]}
    initConfiguration:
      nodeRegistration: {name: node, imagePullPolicy: IfNotPresent}
    joinConfiguration:
      nodeRegistration: {name: node}
      caCertPath: /ca
      discovery: {tlsBootstrapToken: token}
    preKubeadmCommands: [swapoff -a, date]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: lake}
spec:
  replicas: 3
  version: v1.34.0
  rolloutStrategy: {rollingUpdate: {maxSurge: 1}}
  machineTemplate:
    nodeDrainTimeout: 1m
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: lake}
  kubeadmConfigSpec:
    clusterConfiguration:
      certificatesDir: /etc/pki
      controlPlaneEndpoint: lake.test
      clusterName: lake
      dns: {imageTag: v1.12.1}
      apiServer: {timeoutForControlPlane: 20m, extraArgs: {a: "1", b: "2"}}
    initConfiguration:
      nodeRegistration: {name: first, kubeletExtraArgs: {v: "2"}, taints: []}
      localAPIEndpoint: {bindPort: 443}
    joinConfiguration:
      nodeRegistration: {name: other, kubeletExtraArgs: {v: "2"}}
      discovery: {timeout: 5m}
    files: [{path: /etc/a, content: text, append: true}]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlaneTemplate
metadata: {name: lake}
spec:
  template:
    metadata: {labels: {role: first}}
    spec:
      kubeadmConfigSpec:
        format: cloud-config
        clusterConfiguration: {clusterName: lake, apiServer: {extraArgs: {a: "1"}}}
        preKubeadmCommands: [swapoff -a]
