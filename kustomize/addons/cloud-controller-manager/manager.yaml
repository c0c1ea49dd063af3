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
