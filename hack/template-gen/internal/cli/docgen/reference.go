package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli"
	"github.com/template-gen/template-gen/hack/template-gen/internal/cli/usage"
)

const referenceHead = notice + `# Commands

Flags can go before or after the arguments. Results go to stdout, and problems to stderr.

| Exit code | Meaning |
|---|---|
| 0 | All is well. |
| 1 | There is a difference or a finding. |
| 2 | The command could not do its job. If both apply, the code is 2. |
`

// reference is the page on all commands. Flags that several commands share are explained once.
func reference() (string, error) {
	program := cli.Describe()
	var page strings.Builder
	page.WriteString(referenceHead + "\n| Job | Command | What it does |\n|---|---|---|\n")
	for i, cmd := range program.Commands {
		if i > 0 && cmd.Group == program.Commands[i-1].Group {
			cmd.Group = ""
		}
		fmt.Fprintf(&page, "| %s | [`%s`](#%[2]s) | %s. |\n", cmd.Group, cmd.Name, cell(cmd.Summary))
	}
	page.WriteString("\n## Shared flags\n\nEvery command takes `-C`, `--debug` and `--help`. Each command below lists the other shared flags that have an effect on it. `template-gen --version` prints the version.\n")
	writeFlags(&page, sharedFlags(program))
	for _, cmd := range program.All()[1:] {
		writeCommand(&page, cmd)
	}
	return page.String(), nil
}

func sharedFlags(program usage.Command) (shared []usage.Flag) {
	for _, cmd := range program.All() {
		for _, flag := range cmd.Flags {
			if len(flag.Choices) > 0 {
				flag.Usage = "print the report as FORMAT, one of those that the command lists"
			}
			if flag.Shared && !slices.ContainsFunc(shared, func(known usage.Flag) bool { return known.Names[0] == flag.Names[0] }) {
				shared = append(shared, flag)
			}
		}
	}
	return shared
}

func writeCommand(page *strings.Builder, cmd usage.Command) {
	words := strings.Fields(cmd.Path)
	fmt.Fprintf(page, "\n%s %s\n\n", strings.Repeat("#", len(words)), strings.Join(words[1:], " "))
	if len(cmd.Commands) == 0 {
		fmt.Fprintf(page, "`%s`\n\n", strings.TrimSpace(cmd.Path+" "+cmd.Args))
	}
	fmt.Fprintln(page, prose(strings.TrimSpace(cmd.Summary+". "+cmd.Details)))
	if len(cmd.Commands) > 0 {
		return
	}
	var own []usage.Flag
	var shared []string
	for _, flag := range cmd.Flags {
		if !flag.Shared {
			own = append(own, flag)
		} else if !slices.Contains([]string{"-C", "--debug", "--help"}, flag.Names[0]) {
			shared = append(shared, "`"+strings.TrimSpace(flag.Names[0]+" "+strings.Join(flag.Choices, "|"))+"`")
		}
	}
	writeFlags(page, own)
	if len(shared) > 0 {
		fmt.Fprintf(page, "\nShared flags: %s.\n", strings.Join(shared, ", "))
	}
	fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.Join(cmd.Examples, "\n"))
}

func writeFlags(page *strings.Builder, flags []usage.Flag) {
	if len(flags) > 0 {
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	}
	for _, flag := range flags {
		meaning := flag.Usage
		if flag.Default != "" {
			meaning += " (default: " + flag.Default + ")"
		}
		if flag.Repeated {
			meaning += " (may be repeated)"
		}
		names := strings.TrimSpace(strings.Join(flag.Names, ", ") + " " + flag.Value)
		fmt.Fprintf(page, "| %s | %s |\n", cell("`"+names+"`"), cell(meaning))
	}
}

// prose keeps help text from turning into tags, emphasis or formulas, outside its code spans.
func prose(text string) string {
	escapes := strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`)
	parts := strings.Split(text, "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escapes.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func cell(text string) string { return strings.ReplaceAll(prose(text), "|", `\|`) }
