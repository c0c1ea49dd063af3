version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions:
        - (*os.File).Close # on files that were only read
        - (io/fs.File).Close
        - (io.ReadCloser).Close
        - os.RemoveAll # on scratch directories
    lll: {line-length: 120, tab-width: 4}
    nolintlint: {require-explanation: true, require-specific: true}
  exclusions:
    rules:
      # Tests hold whole messages and YAML files, and a struct tag cannot be broken.
      - {linters: [lll], path: '_test\.go$'}
      - {linters: [lll], source: '`.*doc:"'}
      # These methods of a Finding change it in place, and return it only for chaining.
      - {linters: [errcheck], text: '\.(Then|Noting|Marking|FixedBy|AsWarning)` is not checked'}
      # Users' kustomizations still have the deprecated fields, and api/builtins is the only public way to kustomize's own steps.
      - {linters: [staticcheck], text: "SA1019: .*sigs.k8s.io/kustomize/api"}
      # The programs in tools/ run Cluster API's code for v1beta1, which providers' templates still use.
      - {linters: [staticcheck], text: "SA1019: sigs.k8s.io/cluster-api/api/.*v1beta1"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports: {local-prefixes: [github.com/template-gen/template-gen]}
issues: {max-issues-per-linter: 0, max-same-issues: 0}
