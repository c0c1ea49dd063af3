# Each hook runs on every commit: a source may have any name, and deleting one changes an output too.
- id: template-gen-verify
  name: template-gen verify
  description: Fail if a generated template is stale, missing, an orphan or left out of the commit.
  entry: template-gen verify --require-tracked
  language: golang
  pass_filenames: false
  always_run: true
- id: template-gen-generate
  name: template-gen generate
  description: Regenerate the templates, and fail if a new one is left out of the commit.
  entry: template-gen generate --require-tracked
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
