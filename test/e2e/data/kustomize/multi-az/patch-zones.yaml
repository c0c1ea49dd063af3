- op: add
  path: /spec/controlPlaneAvailabilityZones
  value:
    - "${OPENSTACK_FAILURE_DOMAIN:=nova}"
    - "${OPENSTACK_FAILURE_DOMAIN_ALT}"
