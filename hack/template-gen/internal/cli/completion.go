package cli

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/cli/usage"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func completionCommand() *command {
	shells := []*command{
		shellCommand("bash", `eval "$(template-gen completion bash)"`),
		shellCommand("zsh", "source <(template-gen completion zsh)"),
		shellCommand("fish", "template-gen completion fish | source"),
	}
	return &command{
		name:        "completion",
		summary:     "Print a shell's completion script",
		details:     "The script knows the commands and flags of this version, so print it again after an upgrade.",
		examples:    slice.FlatMap(shells, func(shell *command) []string { return shell.examples }),
		subcommands: shells,
	}
}

func shellCommand(shell, example string) *command {
	return &command{
		name:     shell,
		summary:  "Print the completion script for " + shell,
		examples: []string{example},
		ignores:  []string{"config", "profile", "no-exec"},
		run: func(c *call) error {
			if err := c.wantArgs(0, 0); err != nil {
				return err
			}
			script, err := usage.Completion(shell, Describe())
			c.out.Raw(script)
			return err
		},
	}
}
