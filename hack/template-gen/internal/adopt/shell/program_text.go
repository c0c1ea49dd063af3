package shell

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file has the small programs with which scripts work out names and values.

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// printLines ends a program that prints lines.
func (in *invocation) printLines(lines ...string) error {
	for _, line := range lines {
		in.print(line + "\n")
	}
	return nil
}

// filter prints what change makes of the input, unless that is YAML, whose text is not at hand.
func (m *model) filter(in *invocation, name string, files []string, change func(string) string) error {
	if stream := m.inputs(in, files); pieceMarker().MatchString(stream) {
		in.print(m.spoil(stream, "the YAML goes through `"+name+"`"))
	} else {
		in.print(change(stream))
	}
	return nil
}

func (m *model) basename(in *invocation, args []string) error {
	flags, names := options(args, "-s")
	if !has(flags, "-a", "-s") && len(names) == 2 {
		flags["-s"], names = names[1], names[:1]
	}
	base := func(name string) string { return strings.TrimSuffix(path.Base(name), flags["-s"]) }
	return in.printLines(slice.Map(names, base)...)
}

func (m *model) dirname(in *invocation, args []string) error {
	_, names := options(args)
	dir := func(name string) string { return path.Dir(strings.TrimRight(name, "/")) }
	return in.printLines(slice.Map(names, dir)...)
}

func (m *model) realpath(in *invocation, args []string) error {
	flags, names := options(args)
	if has(flags, "--relative-to") {
		return errNoModel
	}
	return in.printLines(slice.Map(names, func(name string) string { return resolve(in.dir, name) })...)
}

func (m *model) sort(in *invocation, args []string) error {
	flags, files := options(args)
	if has(flags, "-z") {
		in.print(in.input())
		return nil
	}
	return m.filter(in, "sort", files, func(text string) string {
		return strings.Join(append(slices.Sorted(slices.Values(linesOf(text))), ""), "\n")
	})
}

// oneLine stands in for head and tail where they take one line of an input that has no more, such as a tag.
func (m *model) oneLine(in *invocation, args []string) error {
	if !slices.Contains([]string{"-1", "-n1", "-n 1"}, strings.Join(args, " ")) {
		return errNoModel
	}
	text := in.input()
	if len(linesOf(text)) > 1 || pieceMarker().MatchString(text) {
		in.stdin = strings.NewReader(text)
		return errNoModel
	}
	in.print(text)
	return nil
}

func (m *model) cut(in *invocation, args []string) error {
	flags, files := options(args, "-d", "-f")
	field, err := strconv.Atoi(flags["-f"])
	if err != nil || field < 1 || flags["-d"] == "" {
		return errNoModel
	}
	return m.filter(in, "cut", files, func(text string) (cut string) {
		for _, line := range linesOf(text) {
			if fields := strings.Split(line, flags["-d"]); len(fields) == 1 {
				cut += line
			} else if field <= len(fields) {
				cut += fields[field-1]
			}
			cut += "\n"
		}
		return cut
	})
}

func (m *model) tr(in *invocation, args []string) error {
	flags, sets := options(args)
	if joined := strings.Join(sets, " "); joined == "[:upper:] [:lower:]" || joined == "A-Z a-z" {
		return m.filter(in, "tr", nil, strings.ToLower)
	}
	sets = slice.Map(sets, func(set string) string { return strings.ReplaceAll(set, `\n`, "\n") })
	if has(flags, "-d") {
		sets = append(sets, "")
	}
	if len(sets) != 2 || len(sets[0]) != 1 || len(sets[1]) > 1 {
		return errNoModel
	}
	return m.filter(in, "tr", nil, func(text string) string { return strings.ReplaceAll(text, sets[0], sets[1]) })
}

func (m *model) base64(in *invocation, args []string) error {
	flags, files := options(args, "-w", "-b")
	if has(flags, "-d", "-D", "--decode") || len(files) > 0 {
		return errNoModel
	}
	return m.filter(in, "base64", nil, func(text string) string {
		switch found := variableMarker().FindStringSubmatch(text); {
		case found != nil && text == unknown.Unset(found[1]):
			return unknown.Unset(found[1]+encoded) + "\n"
		case unknown.In(text):
			return unknown.Value + "\n"
		}
		return base64.StdEncoding.EncodeToString([]byte(text)) + "\n"
	})
}

func (m *model) grep(in *invocation, args []string) error {
	flags, operands := options(args, "-e")
	if has(flags, "-e") {
		operands = slices.Insert(operands, 0, flags["-e"])
	}
	hasSecondPattern := slices.Contains(args[slices.Index(args, "-e")+1:], "-e")
	hasOtherFlag := has(flags, "-o", "-r", "-R", "-l", "-c", "-A", "-B", "-P", "-w", "-i", "-z")
	if len(operands) == 0 || hasSecondPattern || hasOtherFlag {
		return errNoModel
	}
	pattern, _ := compile(operands[0], has(flags, "-E"))
	if has(flags, "-F") {
		pattern, _ = regexp.Compile(regexp.QuoteMeta(operands[0])) // nil if it is not UTF-8
	}
	if pattern == nil {
		return errNoModel
	}
	pattern.Longest()
	stream := m.inputs(in, operands[1:])
	lines := slice.Filter(linesOf(m.render(stream).Text), func(line string) bool {
		matches := pattern.MatchString(line) && (!has(flags, "-x") || pattern.FindString(line) == line)
		return matches != has(flags, "-v")
	})
	switch {
	case has(flags, "-q", "--quiet"):
	case pieceMarker().MatchString(stream):
		in.print(m.spoil(stream, "the YAML goes through `grep`"))
	default:
		_ = in.printLines(lines...) // it cannot fail
	}
	if len(lines) == 0 {
		return errFalse
	}
	return nil
}
