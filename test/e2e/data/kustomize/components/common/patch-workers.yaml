- op: add
  path: /spec/template/spec/verbosity
  value: 5
