resources: [../default]
patches:
- target: {kind: KubeadmControlPlane}
  patch: |
    - {op: replace, path: /spec/replicas, value: 3}
    - {op: add, path: /spec/kubeadmConfigSpec/preKubeadmCommands, value: [keepalived]}
