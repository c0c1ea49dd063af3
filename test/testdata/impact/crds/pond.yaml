apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pondclusters.infrastructure.cluster.x-k8s.io}
spec:
  group: infrastructure.cluster.x-k8s.io
  names: {kind: PondCluster, plural: pondclusters}
  scope: Namespaced
  versions:
  - name: v1beta1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              bastion: {type: boolean, default: false}
              port: {type: integer, maximum: 65535}
              network:
                type: object
                x-kubernetes-validations: [{rule: self == oldSelf, message: the network is fixed}]
                properties: {name: {type: string}, mtu: {type: integer}}
