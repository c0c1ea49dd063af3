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
    - name: Build template-gen
      shell: bash
      env:
        # The job's Go may be older than the tool needs, and its settings are for its own code.
        GOTOOLCHAIN: auto
        GOWORK: "off"
        GOFLAGS: -trimpath -buildvcs=false
        CGO_ENABLED: "0"
      run: |
        if ! command -v go >/dev/null; then
          echo "template-gen is built with Go: run actions/setup-go before this action" >&2
          exit 2
        fi
        go -C "$GITHUB_ACTION_PATH" build -o "$RUNNER_TEMP/template-gen/" ./hack/template-gen
        echo "$RUNNER_TEMP/template-gen" >>"$GITHUB_PATH"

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
