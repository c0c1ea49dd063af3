- op: add
  path: /spec/kubeadmConfigSpec/verbosity
  value: 5
