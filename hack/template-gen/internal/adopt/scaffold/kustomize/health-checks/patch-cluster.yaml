# A flavor states only what differs from its base.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata:
  name: ${CLUSTER_NAME}
spec:
  topology:
    controlPlane:
      healthCheck:
        checks:
          nodeStartupTimeoutSeconds: 600
