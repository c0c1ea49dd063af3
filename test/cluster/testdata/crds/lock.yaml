apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: locks.example.test}
spec:
  group: example.test
  names: {kind: Lock, plural: locks}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: "has(self.spec) == has(oldSelf.spec)"}
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "!has(oldSelf.river) || has(self.river)", message: the river cannot be removed}
            - {rule: "(!has(self.region) && !has(oldSelf.region)) || self.region == oldSelf.region", message: the region is fixed}
            properties:
              river: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: self == oldSelf, message: the river is fixed}]}
              region: {type: string, maxLength: 40}
              keeper: {type: string}
              height: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: it can only grow}]}
              mode: {type: string, maxLength: 40, default: Manual, x-kubernetes-validations: [{rule: self == oldSelf}]}
              sealed: {type: boolean, x-kubernetes-validations: [{rule: "self || !oldSelf.orValue(false)", optionalOldSelf: true}]}
              chamber:
                type: object
                x-kubernetes-validations: [{rule: self == oldSelf, message: the chamber is fixed}]
                properties: {length: {type: integer}, width: {type: integer, default: 5}, wall: {type: string, maxLength: 40}}
              gates:
                type: array
                maxItems: 5
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 40}
                    paint: {type: string}
                    wood: {type: string, maxLength: 40, x-kubernetes-validations: [{rule: self == oldSelf}]}
              boats:
                type: array
                maxItems: 5
                x-kubernetes-list-type: set
                x-kubernetes-validations: [{rule: "oldSelf.all(boat, boat in self)", message: boats can only be added}]
                items: {type: string, maxLength: 40}
              fees:
                type: object
                maxProperties: 5
                additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self <= oldSelf}]}
