name: verify-gen

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify-gen:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache-dependency-path: "**/go.sum"
      - run: make verify-gen
      - name: Try the action as another repository would
        uses: ./
        with:
          args: templates
