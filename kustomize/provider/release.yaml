apiVersion: v1
kind: Namespace
metadata:
  name: openstack-templates
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: release
  namespace: openstack-templates
data:
  version: << .Version >>
