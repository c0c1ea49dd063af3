# Objects that a management cluster takes. The tests edit them.
apiVersion: example.test/v1
kind: Pond
metadata: {name: pond-a, labels: {example.test/tier: gold}, annotations: {note: any text}, finalizers: [example.test/drain]}
spec:
  depth: 5
  maxDepth: 10
  ratio: 0.5
  water: Salt
  pump: 7f1c2a90-55d3-4b0e-8a41-0c9e6b2d7a13
  range: 10.0.0.0/8
  note: shallow
  port: http
  tags: [zone-1, zone-2]
  owners: {first: ops, second: dev}
  fish: [{name: carp, leader: true}, {name: pike}]
  image: {name: reed}
  free: {count: 1, other: [1]}
  resource: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner, labels: {a: b}}}
status: {ready: true}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: lake, labels: {cni: plain}}
spec:
  clusterNetwork: {apiServerPort: 6443, pods: {cidrBlocks: [10.1.0.0/16]}, services: {cidrBlocks: ["fd00::/108"]}, serviceDomain: lake.local}
  controlPlaneEndpoint: {host: lake.test, port: 443}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: lake}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondCluster, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: lake}
spec:
  clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16]}, serviceDomain: lake.local}
  controlPlaneRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: lake}
  infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondCluster, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: lake-workers}
spec:
  clusterName: lake
  replicas: 2
  selector: {matchLabels: {pool: a}, matchExpressions: [{key: pool, operator: In, values: [a, b]}]}
  rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}}
  remediation: {maxInFlight: 2}
  machineNaming: {template: "{{ .cluster.name }}-{{ .random }}"}
  template:
    metadata: {labels: {pool: a}, annotations: {note: any text}}
    spec:
      clusterName: lake
      version: v1.34.0
      failureDomain: north
      taints: [{key: example.test/gpu, effect: NoSchedule, propagation: Always}]
      bootstrap: {configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: lake}}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondMachineTemplate, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: lake-workers}
spec:
  clusterName: lake
  replicas: 2
  selector: {matchLabels: {pool: a}}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, deletePolicy: Oldest}, remediation: {maxInFlight: 2}}
  machineNamingStrategy: {template: "{{ .machineSet.name }}-{{ .random }}"}
  template:
    metadata: {labels: {pool: a}}
    spec:
      clusterName: lake
      version: v1.34.0
      failureDomain: north
      nodeDrainTimeout: 5m
      bootstrap: {configRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfigTemplate, name: lake}}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineSet
metadata: {name: lake-set}
spec:
  clusterName: lake
  selector: {matchLabels: {pool: a}}
  template:
    metadata: {labels: {pool: a}}
    spec:
      clusterName: lake
      bootstrap: {dataSecretName: data}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondMachineTemplate, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {name: lake-one}
spec:
  clusterName: lake
  version: v1.34.0
  deletion: {nodeDrainTimeoutSeconds: 10}
  bootstrap: {dataSecretName: data}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondMachine, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachinePool
metadata: {name: lake-pool}
spec:
  clusterName: lake
  replicas: 1
  failureDomains: [north]
  template:
    spec:
      clusterName: lake
      version: v1.34.0
      bootstrap: {dataSecretName: ""}
      infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachinePool, name: lake}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineHealthCheck
metadata: {name: lake}
spec:
  clusterName: lake
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: lake, pool: a}}
  checks: {nodeStartupTimeoutSeconds: 600, unhealthyNodeConditions: [{type: Ready, status: Unknown, timeoutSeconds: 300}]}
  remediation: {triggerIf: {unhealthyLessThanOrEqualTo: 40%, unhealthyInRange: "[1-3]"}}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineHealthCheck
metadata: {name: lake}
spec:
  clusterName: lake
  selector: {matchLabels: {pool: a}}
  maxUnhealthy: 40%
  nodeStartupTimeout: 10m
  unhealthyConditions: [{type: Ready, status: Unknown, timeout: 300s}]
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata: {name: lake}
spec:
  strategy: Reconcile
  clusterSelector: {matchLabels: {cni: plain}}
  resources: [{kind: ConfigMap, name: cni}]
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: lake}
spec:
  template:
    metadata: {labels: {pool: a}}
    spec:
      format: cloud-config
      files:
      - {path: /etc/a, content: text, permissions: "0644", encoding: base64}
      - {path: /etc/b, contentFrom: {secret: {name: b, key: value}}}
      users: [{name: ops, passwdFrom: {secret: {name: ops, key: value}}, sshAuthorizedKeys: [key]}]
      diskSetup: {partitions: [{device: /dev/sdb, diskLayout: [{percentage: 60}, {percentage: 40}]}], filesystems: [{device: /dev/sdb1, filesystem: ext4}]}
      preKubeadmCommands: [swapoff -a]
      joinConfiguration: {nodeRegistration: {name: node, kubeletExtraArgs: [{name: v, value: "2"}], taints: [{key: a, effect: NoSchedule}]}}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: {name: lake}
spec:
  template:
    spec:
      format: ignition
      ignition: {containerLinuxConfig: {additionalConfig: "storage: {}"}}
      files: [{path: /etc/a, content: text, owner: root}]
      users: [{name: ops, sshAuthorizedKeys: [key]}]
      clusterConfiguration: {imageRepository: registry.test}
      joinConfiguration: {nodeRegistration: {name: node, kubeletExtraArgs: {v: "2"}}}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: lake}
spec:
  replicas: 3
  version: v1.34.0
  rollout: {before: {certificatesExpiryDays: 30}, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}
  machineNaming: {template: "{{ .kubeadmControlPlane.name }}-{{ .random }}"}
  machineTemplate:
    metadata: {labels: {role: first}}
    spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: PondMachineTemplate, name: lake}}
  kubeadmConfigSpec:
    clusterConfiguration:
      certificateValidityPeriodDays: 365
      imageRepository: registry.test
      dns: {imageTag: v1.12.1}
      etcd: {local: {imageTag: 3.6.4-0}}
      apiServer: {certSANs: [lake.test], extraArgs: [{name: v, value: "2"}]}
    initConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 60}}
    joinConfiguration: {timeouts: {controlPlaneComponentHealthCheckSeconds: 60}}
    files: [{path: /etc/a, content: text}]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: {name: lake}
spec:
  replicas: 3
  version: v1.34.0
  machineTemplate:
    infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: PondMachineTemplate, name: lake}
  kubeadmConfigSpec:
    clusterConfiguration:
      imageRepository: registry.test
      etcd: {local: {dataDir: /var/lib/etcd}}
      apiServer: {timeoutForControlPlane: 20m, extraArgs: {v: "2"}}
    initConfiguration: {nodeRegistration: {name: node, criSocket: /run/cri.sock}}
    files: [{path: /etc/a, content: text}]
    preKubeadmCommands: [swapoff -a]
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: lake}
spec:
  template:
    spec:
      rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}
      kubeadmConfigSpec: {clusterConfiguration: {dns: {imageTag: v1.12.1}}, files: [{path: /etc/a, content: text}]}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: small}
spec:
  infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: PondClusterTemplate, name: a}}
  controlPlane:
    metadata: {labels: {role: first}}
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: a}
    machineInfrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: PondMachineTemplate, name: a}}
    healthCheck: {checks: {nodeStartupTimeoutSeconds: 600}}
  workers:
    machineDeployments:
    - class: worker
      rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}}
      bootstrap: {templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: a}}
      infrastructure: {templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: PondMachineTemplate, name: a}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDrainRule
metadata: {name: skip}
spec:
  drain: {behavior: Drain, order: 1}
  pods: [{selector: {matchLabels: {app: web}}}]
---
apiVersion: v1
kind: Secret
metadata: {name: login, labels: {tier: gold}}
type: kubernetes.io/basic-auth
data: {username: b3Bz}
stringData: {note: text}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, annotations: {note: any text}}
immutable: true
data: {a.yaml: text}
binaryData: {b: b3Bz}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: ClusterIP
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: web, protocol: TCP}, {name: metrics, port: 9090}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{key: a, operator: Exists, effect: NoSchedule}]
      initContainers: [{name: prepare, image: registry.test/prepare}]
      containers:
      - name: web
        image: registry.test/web
        imagePullPolicy: Always
        args: [--verbose]
        env: [{name: A, value: b}, {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
        ports: [{name: web, containerPort: 8080}]
        readinessProbe: {httpGet: {path: /, port: web}, periodSeconds: 5}
        resources: {requests: {cpu: 100m}, limits: {cpu: 1, memory: 1Gi}}
        volumeMounts: [{name: settings, mountPath: /etc/web}]
      volumes: [{name: settings, configMap: {name: settings}}, {name: host, hostPath: {path: /run, type: Directory}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: tidy}
spec:
  schedule: 0 3 * * *
  concurrencyPolicy: Forbid
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: tidy, image: registry.test/tidy}]}}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "example:reader"}
rules: [{apiGroups: [""], resources: [nodes], verbs: [get]}, {nonResourceURLs: [/metrics], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "example:reader"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "example:reader"}
subjects: [{kind: ServiceAccount, name: web, namespace: default}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disks}
provisioner: disk.example.test
reclaimPolicy: Retain
volumeBindingMode: WaitForFirstConsumer
parameters: {speed: fast}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress: [{ports: [{port: 80}]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: ponds}
webhooks:
- name: ponds.example.test
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 10
  clientConfig: {service: {name: web, namespace: default, path: /check}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.test}
spec: {group: metrics.example.test, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {name: web, namespace: default}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
