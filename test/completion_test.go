package test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// completers load ./script, and print what it offers at the end of $LINE. Only fish can
// be asked without a terminal, so bash and zsh get the variables that their editors set.
var completers = map[string]string{
	"bash": `source ./script
		read -ra COMP_WORDS <<<"${LINE/=/ = }"
		[[ $LINE == *' ' ]] && COMP_WORDS+=('')
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
		_template_gen
		printf '%s\n' "${COMPREPLY[@]}"`,
	"zsh": `compdef() { completer=$1 }
		compset() { PREFIX=${PREFIX#*=} }
		_files() { }
		_describe() { print -l -- ${(M)${${(P)2}%%:*}:#$PREFIX*} }
		source ./script
		words=("${(@s: :)LINE}"); CURRENT=$#words; PREFIX=$words[-1]
		$completer`,
	"fish": `source ./script; complete -C "$LINE" | string replace -r '\t.*' '' | string replace -r '.*=' ''`,
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	for shell, completer := range completers {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skipf("%s is not installed", shell)
			}
			dir := testkit.Project(t, testkit.Files{"script": run(t, ".", "completion", shell).Want(t, 0).Stdout})
			for line, want := range map[string]string{
				"gen":                           "generate",
				"help gen":                      "generate",
				"-C verify gen":                 "generate",
				"generate e2e --pru":            "--prune",
				"verify --no-e":                 "--no-exec",
				"split --jobs":                  "", // a flag that does nothing is hidden
				"verify generate --ignore-f":    "--ignore-formatting",
				"verify --format ":              "github json markdown text",
				"verify --format=js":            "json",
				"verify --format=json --no-cac": "--no-cache",
				"completion ":                   "bash fish zsh",
			} {
				got := runWithEnv(t, dir, []string{"HOME=" + dir, "LINE=template-gen " + line}, shell, "-c", completer)
				if offered := slices.Sorted(strings.FieldsSeq(got.Stdout)); strings.Join(offered, " ") != want || got.Stderr != "" {
					t.Errorf("%q offers %q, want %q\n%s", line, offered, want, got.Stderr)
				}
			}
		})
	}
}

func TestCompletionNeedsAKnownShell(t *testing.T) {
	run(t, ".", "completion").Want(t, 2, "bash, zsh, fish")
	run(t, ".", "completion", "tcsh").Want(t, 2, `"tcsh"`)
}
