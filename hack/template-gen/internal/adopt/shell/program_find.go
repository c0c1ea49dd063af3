package shell

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/interp"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file has the programs that list files, and run a command for each.

func (m *model) ls(in *invocation, args []string) error {
	flags, names := options(args)
	if has(flags, "-l", "-R", "-t") {
		return errNoModel
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	var lines []string
	for _, name := range names {
		if isDir, exists := m.stat(resolve(in.dir, name)); isDir && !has(flags, "-d") {
			isHidden := func(name string) bool { return name[0] == '.' }
			lines = append(lines, slice.Without(m.list(resolve(in.dir, name)), isHidden)...)
		} else if exists {
			lines = append(lines, name)
		}
	}
	return in.printLines(lines...)
}

type findTest = func(name string, isDir bool) bool

// search is the expression of a find command that has no -o and no parentheses.
type search struct {
	least, most int
	tests       []findTest
	format      string // as for -printf
	command     []string
}

func parseSearch(args []string) (s search, understood bool) {
	s.most, s.format = math.MaxInt, "%p\n"
	negated := false
	for ; len(args) > 0; args = args[1:] {
		word, value, wanted := args[0], first(args[1:]), !negated
		number, _ := strconv.Atoi(value) // only the depths have one
		negated = word == "!" || word == "-not"
		switch word {
		case "!", "-not", "-print":
			continue
		case "-print0":
			s.format = "%p\x00"
			continue
		case "-exec":
			end := slices.Index(args, ";")
			s.command = args[1:max(end, 1)]
			return s, end == len(args)-1 && end > 1
		case "-printf":
			s.format = strings.ReplaceAll(value, `\n`, "\n")
		case "-mindepth":
			s.least = number
		case "-maxdepth":
			s.most = number
		case "-type":
			s.tests = append(s.tests, func(_ string, isDir bool) bool { return (isDir == (value == "d")) == wanted })
		case "-name", "-path":
			s.tests = append(s.tests, func(name string, _ bool) bool {
				if word == "-name" {
					name = path.Base(name)
				}
				// In -path, * matches a slash too.
				matches, _ := path.Match(strings.ReplaceAll(value, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
				return matches == wanted
			})
		default:
			return s, false
		}
		args = args[1:]
		if len(args) == 0 {
			return s, false
		}
	}
	return s, !strings.Contains(strings.NewReplacer("%p", "", "%f", "", "%h", "").Replace(s.format), "%")
}

func (m *model) find(in *invocation, args []string) error {
	starts := 0
	for starts < len(args) && !strings.HasPrefix(args[starts], "-") && args[starts] != "!" {
		starts++
	}
	s, understood := parseSearch(args[starts:])
	if !understood {
		return errNoModel
	}
	var found []string
	for _, start := range args[:starts] {
		top := resolve(in.dir, start)
		m.walk(top, 0, func(abs string, isDir bool, depth int) bool {
			name := start
			if depth > 0 {
				name = strings.TrimSuffix(start, "/") + filepath.ToSlash(strings.TrimPrefix(abs, top))
			}
			if depth >= s.least && slice.All(s.tests, func(passes findTest) bool { return passes(name, isDir) }) {
				found = append(found, name)
			}
			return depth < s.most
		})
	}
	for _, name := range found {
		if s.command == nil {
			in.print(strings.NewReplacer("%p", name, "%f", path.Base(name), "%h", path.Dir(name)).Replace(s.format))
		} else if err := m.runWith(in, s.command, "{}", name); err != nil {
			return err
		}
	}
	return nil
}

func (m *model) xargs(in *invocation, args []string) error {
	valued := []string{"-I", "-n", "-P", "-L"}
	first := 0
	for ; first < len(args) && strings.HasPrefix(args[first], "-"); first++ {
		if slices.Contains(valued, args[first]) {
			first++
		}
	}
	if first >= len(args) {
		return errNoModel
	}
	flags, _ := options(args[:first], valued...)
	command, input := args[first:], in.input()
	items := strings.Fields(input)
	if has(flags, "-0") {
		items = strings.FieldsFunc(input, func(r rune) bool { return r == 0 })
	} else if has(flags, "-I") {
		items = linesOf(input)
	}
	size, _ := strconv.Atoi(flags["-n"] + flags["-L"])
	if has(flags, "-I") {
		size = 1
	} else if size < 1 {
		size = max(1, len(items))
	}
	for chunk := range slices.Chunk(items, size) {
		words := command
		if !has(flags, "-I") {
			words = slices.Concat(command, chunk)
		}
		if err := m.runWith(in, words, flags["-I"], chunk[0]); err != nil {
			return err
		}
	}
	return nil
}

// runWith runs a command with an item in the place of a placeholder. Only a fatal error is returned.
func (m *model) runWith(in *invocation, command []string, placeholder, item string) error {
	words := command
	if placeholder != "" {
		words = slice.Map(command, func(word string) string { return strings.ReplaceAll(word, placeholder, item) })
	}
	each := *in
	each.stdin, each.depth = nil, in.depth+1
	var err error
	if interp.IsBuiltin(words[0]) {
		err = m.script(&each, "sh", `"$@"`, words)
	} else {
		err = m.program(&each, words)
	}
	if isFatal(err) {
		return err
	}
	return nil
}
