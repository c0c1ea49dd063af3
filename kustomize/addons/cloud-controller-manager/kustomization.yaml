# What a ClusterResourceSet applies to the new cluster. It is the same for both APIs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - config.yaml
configMapGenerator:
  - name: ${CLUSTER_NAME}-cloud-controller-manager
    files:
      - manager.yaml
    options:
      disableNameSuffixHash: true
