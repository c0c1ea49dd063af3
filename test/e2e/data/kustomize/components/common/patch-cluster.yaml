- op: add
  path: /metadata/labels/cni
  value: "${CLUSTER_NAME}-cni"
