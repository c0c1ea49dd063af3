package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/cli"
	"github.com/template-gen/template-gen/hack/template-gen/internal/cli/usage"
)

const referenceHead = notice + `# Commands

Flags may stand before or after the arguments. Results go to stdout, and problems to stderr.

| Exit code | Meaning |
|---|---|
| 0 | All is well. |
| 1 | There is a difference or a finding. |
| 2 | The job could not be done. This wins over 1. |
`

// reference is the page on all commands. Flags that every command has are told once.
func reference() (string, error) {
	program := cli.Describe()
	var page strings.Builder
	page.WriteString(referenceHead + "\n| Command | Job |\n|---|---|\n")
	for _, cmd := range program.Commands {
		fmt.Fprintf(&page, "| [`%[1]s`](#%[1]s) | %s. |\n", cmd.Name, cell(cmd.Summary))
	}
	page.WriteString("\n## Global flags\n\nEvery command takes these, but for `--version`, which stands alone.\n")
	writeFlags(&page, program.Flags)

	isGlobal := func(flag usage.Flag) bool {
		return slices.ContainsFunc(program.Flags, func(global usage.Flag) bool { return global.Usage == flag.Usage })
	}
	for _, cmd := range program.All()[1:] {
		words := strings.Fields(cmd.Path)
		fmt.Fprintf(&page, "\n%s %s\n\n", strings.Repeat("#", len(words)), strings.Join(words[1:], " "))
		if len(cmd.Commands) == 0 {
			fmt.Fprintf(&page, "`%s`\n\n", strings.TrimSpace(cmd.Path+" "+cmd.Args))
		}
		fmt.Fprintln(&page, prose(strings.TrimSpace(cmd.Summary+". "+cmd.Details)))
		writeFlags(&page, slices.DeleteFunc(cmd.Flags, isGlobal))
		if len(cmd.Commands) == 0 {
			fmt.Fprintf(&page, "\n```sh\n%s\n```\n", strings.Join(cmd.Examples, "\n"))
		}
	}
	return page.String(), nil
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
		spelling := strings.TrimSpace(strings.Join(flag.Names, ", ") + " " + flag.Value)
		fmt.Fprintf(page, "| %s | %s |\n", cell("`"+spelling+"`"), cell(meaning))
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
