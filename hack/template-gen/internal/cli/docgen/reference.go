package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli"
	"github.com/template-gen/template-gen/hack/template-gen/internal/cli/usage"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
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
	writeSharedFlags(&page, program)
	for _, cmd := range program.All()[1:] {
		writeCommand(&page, cmd)
	}
	return page.String(), nil
}

const sharedFlagsHead = `
## Shared flags

The last column says where a flag has an effect.

| Flag | Meaning | Commands |
|---|---|---|
`

func writeSharedFlags(page *strings.Builder, program usage.Command) {
	page.WriteString(sharedFlagsHead)
	commands := slice.Without(program.All(), func(cmd usage.Command) bool { return len(cmd.Commands) > 0 })
	written := map[string]bool{}
	for _, cmd := range commands {
		for _, flag := range cmd.Flags {
			if !flag.Shared || written[flag.Names[0]] {
				continue
			}
			written[flag.Names[0]] = true
			if len(flag.Choices) > 0 {
				flag.Usage = "print the report as FORMAT, one of those that the command lists"
			}
			fmt.Fprintf(page, "%s %s |\n", flagRow(flag), commandsWith(flag, commands))
		}
	}
	page.WriteString("\n`template-gen --version` prints the version.\n")
}

// commandsWith names the commands that have a flag, or those that lack it if they are fewer.
func commandsWith(flag usage.Flag, commands []usage.Command) string {
	var with, without []string
	for _, cmd := range commands {
		_, name, _ := strings.Cut(cmd.Path, " ")
		if strings.HasPrefix(name, "completion ") {
			name = "completion"
		}
		if slices.ContainsFunc(cmd.Flags, func(own usage.Flag) bool { return own.Names[0] == flag.Names[0] }) {
			with = append(with, name)
		} else {
			without = append(without, name)
		}
	}
	with, without = slices.Compact(with), slices.Compact(without)
	switch {
	case len(without) == 0:
		return "all"
	case len(without) < len(with):
		return "all but " + strings.Join(without, ", ")
	}
	return strings.Join(with, ", ")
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
	var rows, formats []string
	for _, flag := range cmd.Flags {
		formats = append(formats, flag.Choices...)
		if !flag.Shared {
			rows = append(rows, flagRow(flag))
		}
	}
	if len(rows) > 0 {
		fmt.Fprintf(page, "\n| Flag | Meaning |\n|---|---|\n%s\n", strings.Join(rows, "\n"))
	}
	if len(formats) > 0 {
		fmt.Fprintf(page, "\nFormats: `%s`.\n", strings.Join(formats, "`, `"))
	}
	fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.Join(cmd.Examples, "\n"))
}

func flagRow(flag usage.Flag) string {
	meaning := flag.Usage
	if flag.Default != "" {
		meaning += " (default: " + flag.Default + ")"
	}
	if flag.Repeated {
		meaning += " (may be repeated)"
	}
	names := strings.TrimSpace(strings.Join(flag.Names, ", ") + " " + flag.Value)
	return fmt.Sprintf("| %s | %s |", cell("`"+names+"`"), cell(meaning))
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
