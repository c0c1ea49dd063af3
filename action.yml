name: template-gen
description: Verify or lint Cluster API templates that are built from kustomize overlays.

inputs:
  command:
    description: The command to run, such as verify or lint.
    default: verify
  args:
    description: Its arguments and flags, one on each line. No shell reads them.
    default: ""
  working-directory:
    description: The directory to run it in.
    default: .

runs:
  using: composite
  steps:
    - name: Name the binary by its sources and platform
      id: binary
      shell: bash
      # hashFiles cannot see an action's own files, which lie outside the workspace.
      run: |
        cd "$GITHUB_ACTION_PATH"
        files=$(find go.mod go.sum action.yml hack/template-gen -type f ! -name '*_test.go' | LC_ALL=C sort)
        sources=$({ echo "$files"; echo "$files" | tr '\n' '\0' | xargs -0 cat; } | git hash-object --stdin)
        echo "key=template-gen-$RUNNER_OS-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
        echo "$RUNNER_TEMP/template-gen" >>"$GITHUB_PATH"

    - name: Restore template-gen
      id: restore
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/template-gen
        key: ${{ steps.binary.outputs.key }}

    - name: Build template-gen
      if: steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        # The job's Go may be older than the tool needs, and its settings are for its own code.
        GOTOOLCHAIN: auto
        GOWORK: "off"
        GOFLAGS: -trimpath -buildvcs=false
        GOOS: ""
        GOARCH: ""
        CGO_ENABLED: "0"
      run: |
        if ! command -v go >/dev/null; then
          echo "template-gen is built with Go: run actions/setup-go before this action" >&2
          exit 2
        fi
        go -C "$GITHUB_ACTION_PATH" build -ldflags=-s -o "$RUNNER_TEMP/template-gen/" ./hack/template-gen

    # actions/cache alone saves only if the whole job passes, and this one fails on a stale template.
    - name: Save template-gen
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/template-gen
        key: ${{ steps.binary.outputs.key }}

    - name: Run template-gen
      shell: bash
      # Inputs come through the environment, where they stay text.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
      run: |
        line=(-C "$INPUT_DIRECTORY" "$INPUT_COMMAND")
        while IFS= read -r arg; do
          if [[ -n $arg ]]; then line+=("$arg"); fi
        done <<<"$INPUT_ARGS"
        template-gen "${line[@]}"
