# Each hook runs on every commit: a source may have any name, and deleting one changes an output too.
- id: template-gen-verify
  name: template-gen verify
  description: Fail if a generated template is stale, missing or an orphan.
  entry: template-gen verify
  language: golang
  pass_filenames: false
  always_run: true
- id: template-gen-generate
  name: template-gen generate
  description: Regenerate the templates.
  entry: template-gen generate
  language: golang
  pass_filenames: false
  always_run: true
- id: template-gen-lint
  name: template-gen lint
  description: Find mistakes in templates that kustomize builds without complaint.
  entry: template-gen lint
  language: golang
  pass_filenames: false
  always_run: true
