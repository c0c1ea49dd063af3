apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ponds.example.test}
spec:
  group: example.test
  names: {kind: Pond, plural: ponds}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations:
        - {rule: "self.metadata.name.startsWith('pond')"}
        properties:
          status: {type: object, required: [ready], properties: {ready: {type: boolean}}}
          spec:
            type: object
            required: [depth, water]
            x-kubernetes-validations:
            - {rule: "!has(self.maxDepth) || self.depth <= self.maxDepth", message: too deep, fieldPath: .depth}
            - {rule: "has(self.pump) == (self.water == 'Salt')", message: only salt water needs a pump}
            - {rule: "self.depth == oldSelf.depth"}
            - {rule: "oldSelf.hasValue() || self.depth != 2", optionalOldSelf: true}
            properties:
              depth: {type: integer, minimum: 1, maximum: 100}
              maxDepth: {type: integer}
              ratio: {type: number, exclusiveMinimum: true, minimum: 0, multipleOf: 0.25}
              water: {type: string, enum: [Fresh, Salt], default: Fresh}
              pump: {type: string, format: uuid}
              range: {type: string, format: cidr}
              note: {type: string, nullable: true, maxLength: 20}
              port: {x-kubernetes-int-or-string: true, pattern: "^[a-z]+$", anyOf: [{type: integer}, {type: string}]}
              tags: {type: array, x-kubernetes-list-type: set, minItems: 1, items: {type: string, pattern: "^[a-z]+-[0-9]+$"}}
              owners:
                type: object
                maxProperties: 2
                additionalProperties: {type: string, minLength: 1}
                x-kubernetes-validations: [{rule: "'first' in self"}]
              fish:
                type: array
                maxItems: 3
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                x-kubernetes-validations: [{rule: "self.exists_one(f, f.leader)"}]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, leader: {type: boolean, default: false}}
              image:
                type: object
                oneOf: [{required: [id]}, {required: [name]}]
                not: {required: [name], properties: {name: {enum: [x]}}}
                properties: {id: {type: string}, name: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {count: {type: integer}}}
              resource: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
