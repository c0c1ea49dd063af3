# Whatever an aborted run leaves in the cloud can be found by these tags.
- op: add
  path: /spec/tags
  value:
    - e2e
    - "${CLUSTER_NAME}"
