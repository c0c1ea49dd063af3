- op: add
  path: /spec/template/spec/ports
  value:
    # A port that names no network is on the cluster's own.
    - description: primary
    - description: extra-1
      network:
        id: "${OPENSTACK_EXTRA_NETWORK_1_ID}"
    - description: extra-2
      network:
        id: "${OPENSTACK_EXTRA_NETWORK_2_ID}"
