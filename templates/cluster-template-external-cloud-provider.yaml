apiVersion: v1
data:
  manager.yaml: |
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      name: cloud-controller-manager
      namespace: kube-system
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      name: openstack-cloud-controller-manager
    rules:
      - apiGroups: [""]
        resources: [nodes]
        verbs: [get, list, watch, patch, update, delete]
      - apiGroups: [""]
        resources: [services, services/status, nodes/status]
        verbs: [get, list, watch, patch, update]
      - apiGroups: [""]
        resources: [configmaps, secrets]
        verbs: [get, list, watch]
      - apiGroups: [""]
        resources: [events]
        verbs: [create, patch, update]
      - apiGroups: [coordination.k8s.io]
        resources: [leases]
        verbs: [get, create, update]
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      name: openstack-cloud-controller-manager
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: openstack-cloud-controller-manager
    subjects:
      - kind: ServiceAccount
        name: cloud-controller-manager
        namespace: kube-system
    ---
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: openstack-cloud-controller-manager
      namespace: kube-system
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: openstack-cloud-controller-manager
      template:
        metadata:
          labels:
            app.kubernetes.io/name: openstack-cloud-controller-manager
        spec:
          serviceAccountName: cloud-controller-manager
          priorityClassName: system-cluster-critical
          # Nodes stay tainted until this has run, so it cannot wait for them or for the CNI.
          hostNetwork: true
          tolerations:
            - operator: Exists
          nodeSelector:
            node-role.kubernetes.io/control-plane: ""
          containers:
            - name: manager
              image: registry.k8s.io/provider-os/openstack-cloud-controller-manager:${OPENSTACK_CCM_VERSION:=v1.33.0}
              command:
                - /bin/openstack-cloud-controller-manager
                - --cloud-provider=openstack
                - --cloud-config=/etc/openstack/cloud.conf
                - --cluster-name=${CLUSTER_NAME}
                - --bind-address=127.0.0.1
              volumeMounts:
                - name: config
                  mountPath: /etc/openstack
                  readOnly: true
          volumes:
            - name: config
              secret:
                secretName: cloud-controller-config
kind: ConfigMap
metadata:
  name: ${CLUSTER_NAME}-cloud-controller-manager
---
apiVersion: v1
data:
  clouds.yaml: "${OPENSTACK_CLOUD_YAML_B64}"
kind: Secret
metadata:
  labels:
    clusterctl.cluster.x-k8s.io/move: "true"
  name: "${CLUSTER_NAME}-cloud-config"
---
apiVersion: v1
kind: Secret
metadata:
  name: "${CLUSTER_NAME}-cloud-controller-config"
stringData:
  config.yaml: |
    apiVersion: v1
    kind: Secret
    metadata:
      name: cloud-controller-config
      namespace: kube-system
    data:
      clouds.yaml: "${OPENSTACK_CLOUD_YAML_B64}"
    stringData:
      cloud.conf: |
        [Global]
        use-clouds = true
        clouds-file = /etc/openstack/clouds.yaml
        cloud = ${OPENSTACK_CLOUD:=openstack}

        [LoadBalancer]
        floating-network-id = ${OPENSTACK_EXTERNAL_NETWORK_ID}
type: addons.cluster.x-k8s.io/resource-set
---
apiVersion: addons.cluster.x-k8s.io/v1beta2
kind: ClusterResourceSet
metadata:
  name: "${CLUSTER_NAME}-cloud-controller-manager"
spec:
  clusterSelector:
    matchLabels:
      cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"
  resources:
  - kind: Secret
    name: "${CLUSTER_NAME}-cloud-controller-config"
  - kind: ConfigMap
    name: "${CLUSTER_NAME}-cloud-controller-manager"
  strategy: Reconcile
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: "${CLUSTER_NAME}-md-0"
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
          - name: provider-id
            value: openstack:///{{ instance_id }}
          - name: cloud-provider
            value: external
          name: '{{ local_hostname }}'
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  labels:
    cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"
  name: "${CLUSTER_NAME}"
spec:
  clusterNetwork:
    pods:
      cidrBlocks:
      - "${POD_CIDR:=192.168.0.0/16}"
    services:
      cidrBlocks:
      - "${SERVICE_CIDR:=10.96.0.0/12}"
  controlPlaneRef:
    apiGroup: controlplane.cluster.x-k8s.io
    kind: KubeadmControlPlane
    name: "${CLUSTER_NAME}-control-plane"
  infrastructureRef:
    apiGroup: infrastructure.cluster.x-k8s.io
    kind: OpenStackCluster
    name: "${CLUSTER_NAME}"
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata:
  name: "${CLUSTER_NAME}-md-0"
spec:
  clusterName: "${CLUSTER_NAME}"
  replicas: ${WORKER_MACHINE_COUNT}
  selector:
    matchLabels:
      pool: md-0
  template:
    metadata:
      labels:
        pool: md-0
    spec:
      bootstrap:
        configRef:
          apiGroup: bootstrap.cluster.x-k8s.io
          kind: KubeadmConfigTemplate
          name: "${CLUSTER_NAME}-md-0"
      clusterName: "${CLUSTER_NAME}"
      failureDomain: "${OPENSTACK_FAILURE_DOMAIN:=nova}"
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: "${CLUSTER_NAME}-md-0"
      version: "${KUBERNETES_VERSION}"
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: "${CLUSTER_NAME}-control-plane"
spec:
  kubeadmConfigSpec:
    clusterConfiguration:
      controllerManager:
        extraArgs:
        - name: cloud-provider
          value: external
    initConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: provider-id
          value: openstack:///{{ instance_id }}
        - name: cloud-provider
          value: external
        name: '{{ local_hostname }}'
    joinConfiguration:
      nodeRegistration:
        kubeletExtraArgs:
        - name: provider-id
          value: openstack:///{{ instance_id }}
        - name: cloud-provider
          value: external
        name: '{{ local_hostname }}'
  machineTemplate:
    spec:
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: OpenStackMachineTemplate
        name: "${CLUSTER_NAME}-control-plane"
  replicas: ${CONTROL_PLANE_MACHINE_COUNT}
  version: "${KUBERNETES_VERSION}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackCluster
metadata:
  name: "${CLUSTER_NAME}"
spec:
  apiServer:
    managedLoadBalancer:
      enabled: true
  externalNetwork:
    id: "${OPENSTACK_EXTERNAL_NETWORK_ID}"
  identityRef:
    cloudName: "${OPENSTACK_CLOUD:=openstack}"
    name: "${CLUSTER_NAME}-cloud-config"
    type: Secret
  managedSecurityGroups:
    allowAllInClusterTraffic: true
  managedSubnets:
  - cidr: "${OPENSTACK_NODE_CIDR:=10.8.0.0/24}"
    dnsNameservers:
    - "${OPENSTACK_DNS_NAMESERVER}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: "${CLUSTER_NAME}-control-plane"
spec:
  template:
    spec:
      flavor:
        filter:
          name: "${OPENSTACK_CONTROL_PLANE_MACHINE_FLAVOR:=m1.medium}"
      image:
        filter:
          name: "${OPENSTACK_IMAGE_NAME}"
      sshKeyName: "${OPENSTACK_SSH_KEY_NAME}"
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
kind: OpenStackMachineTemplate
metadata:
  name: "${CLUSTER_NAME}-md-0"
spec:
  template:
    spec:
      flavor:
        filter:
          name: "${OPENSTACK_NODE_MACHINE_FLAVOR:=m1.medium}"
      image:
        filter:
          name: "${OPENSTACK_IMAGE_NAME}"
      sshKeyName: "${OPENSTACK_SSH_KEY_NAME}"
