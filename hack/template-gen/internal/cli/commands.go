package cli

import "github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"

// group is a heading of the help, and the commands under it.
type group struct {
	title    string
	commands []*command
}

func commands() []*command {
	return slice.FlatMap(groups(), func(group group) []*command { return group.commands })
}

// groups are in the order of the help. They are made anew each time, since urfave's flags keep state.
func groups() []group {
	return []group{
		{"Build and check", []*command{withTracked(generateCommand()), withTracked(verifyCommand()), lintCommand()}},
		{"Inspect", []*command{diffCommand(), explainCommand(), listCommand(), graphCommand(), depsCommand()}},
		{"Fill in and release", []*command{varsCommand(), renderCommand(), releaseCommand()}},
		{"Restructure sources", []*command{splitCommand(), convertCommand(), addonCommand()}},
		{"Set up", []*command{initCommand(), completionCommand()}},
	}
}
