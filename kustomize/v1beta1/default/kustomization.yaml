# A kubeadm cluster on a network of its own, with its API server behind a load balancer.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cluster.yaml
  - control-plane.yaml
  - workers.yaml
