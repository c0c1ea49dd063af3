package makefile

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// arities has the functions that only turn texts into a text, with the number of their arguments.
var arities = map[string]int{
	"subst": 3, "patsubst": 3, "word": 2, "findstring": 2, "addprefix": 2, "addsuffix": 2, "filter": 2, "filter-out": 2,
	"strip": 1, "sort": 1, "firstword": 1, "lastword": 1,
	"abspath": 1, "realpath": 1, "dir": 1, "notdir": 1, "basename": 1, "wildcard": 1,
}

// arguments splits at most some arguments. Further commas belong to the last.
func arguments(text string, most int) (args []string) {
	for len(args) < most-1 {
		arg, rest, found := cutOutside(text, ',')
		if !found {
			break
		}
		args, text = append(args, arg), rest
	}
	return append(args, text)
}

func (m *Makefile) function(name, rest string, in scope) string {
	switch name {
	case "shell":
		return m.shell(m.expand(rest, in))
	case "info", "warning", "error":
		return ""
	case "eval":
		(&parser{Makefile: m, in: in}).parse(m.expand(rest, in))
		return ""
	case "if":
		return m.choose(append(arguments(rest, 3), "", ""), in)
	case "or", "and":
		return m.combine(name == "or", arguments(rest, math.MaxInt), in)
	case "foreach":
		return m.foreach(append(arguments(rest, 3), "", ""), in)
	case "call":
		return m.call(arguments(rest, math.MaxInt), in)
	}
	args := arguments(rest, arities[name])
	if len(args) != arities[name] {
		return unknown.Value
	}
	return m.textFunction(name, slice.Map(args, func(arg string) string { return m.expand(arg, in) }))
}

func (m *Makefile) shell(command string) string {
	m.step(100 * bytesPerStep)
	return strings.ReplaceAll(strings.TrimRight(m.Shell(m.dir, command), "\n"), "\n", " ")
}

func (m *Makefile) choose(args []string, in scope) string {
	switch isEmpty(m.expand(strings.TrimSpace(args[0]), in)) {
	case no:
		return m.expand(args[1], in)
	case yes:
		return m.expand(args[2], in)
	case maybe:
	}
	in.unsure = true
	if one, other := m.expand(args[1], in), m.expand(args[2], in); one == other {
		return one
	}
	return unknown.Value
}

// combine is $(or …), which stops at a value, and $(and …), which stops where there is none.
func (m *Makefile) combine(stopsAtValue bool, args []string, in scope) (last string) {
	for _, arg := range args {
		last = m.expand(strings.TrimSpace(arg), in)
		if isEmpty(last) != answerOf(stopsAtValue) {
			break
		}
	}
	return last
}

func (m *Makefile) foreach(args []string, in scope) string {
	name, list := strings.TrimSpace(m.expand(args[0], in)), m.expand(args[1], in)
	in.unsure = in.unsure || unknown.IsOpen(list)
	body := func(word string) string { return m.expand(args[2], in.with(map[string]string{name: word})) }
	return withDoubt(list, m.mapWords(list, body))
}

func (m *Makefile) call(args []string, in scope) string {
	const mostHidden = 9 // a call hides the arguments of the one that it is in
	locals := map[string]string{}
	for i := range mostHidden {
		locals[strconv.Itoa(i+1)] = ""
	}
	for i, arg := range args {
		locals[strconv.Itoa(i)] = m.expand(arg, in)
	}
	return m.value(strings.TrimSpace(locals["0"]), in.with(locals))
}

// textFunction keeps the markers of its arguments where that cannot change the result.
func (m *Makefile) textFunction(name string, args []string) string {
	plainArgs := slice.Map(args, unknown.WithoutUnset)
	result := m.compute(name, plainArgs)
	if !slices.Equal(args, plainArgs) {
		if marked := m.compute(name, args); unknown.WithoutUnset(marked) == result {
			result = marked
		}
	}
	return withDoubt(strings.Join(args, ""), result)
}

// withDoubt gives a result a marker if it has lost those of its input.
func withDoubt(input, result string) string {
	if unknown.IsOpen(input) && !unknown.IsOpen(result) {
		return unknown.Value + result
	}
	return result
}

func (m *Makefile) compute(name string, args []string) string {
	first, last := args[0], args[len(args)-1]
	switch name {
	case "subst":
		if first == "" {
			return last + args[1]
		}
		if strings.Count(last, first)*len(args[1]) > maxLength {
			return unknown.Value
		}
		return strings.ReplaceAll(last, first, args[1])
	case "findstring":
		if strings.Contains(last, first) {
			return first
		}
		return ""
	case "word":
		number, _ := strconv.Atoi(strings.TrimSpace(first)) // no word has the number 0
		if list := words(last); number > 0 && number <= len(list) {
			return list[number-1]
		}
		return ""
	case "filter", "filter-out":
		return m.filter(words(first), words(last), name == "filter")
	case "strip":
		return strings.Join(strings.Fields(last), " ")
	case "sort":
		return strings.Join(slice.Unique(words(last)), " ")
	case "firstword":
		return append(words(last), "")[0]
	case "lastword":
		list := append([]string{""}, words(last)...)
		return list[len(list)-1]
	case "wildcard":
		return strings.Join(slice.FlatMap(words(last), m.wildcard), " ")
	}
	return m.mapWords(last, func(word string) string { return m.computeWord(name, args, word) })
}

// computeWord has the functions that change each word of their last argument.
func (m *Makefile) computeWord(name string, args []string, word string) string {
	dir, file := path.Split(word)
	switch name {
	case "patsubst":
		stem, fits := match(args[0], word)
		switch {
		case !fits:
			return word
		case !strings.Contains(args[0], "%"):
			return args[1]
		}
		return strings.Replace(args[1], "%", stem, 1)
	case "addprefix":
		return args[0] + word
	case "addsuffix":
		return word + args[0]
	case "dir":
		return cmp.Or(dir, "./")
	case "notdir":
		return file
	case "basename":
		return strings.TrimSuffix(word, path.Ext(word))
	}
	return m.Files.Abs(m.resolve(word))
}

func (m *Makefile) filter(patterns, list []string, keepsMatches bool) string {
	if !m.step(len(patterns) * len(list)) {
		return unknown.Value
	}
	return strings.Join(slices.DeleteFunc(list, func(word string) bool {
		return keepsMatches != slices.ContainsFunc(patterns, func(pattern string) bool {
			_, fits := match(pattern, word)
			return fits
		})
	}), " ")
}

func (m *Makefile) wildcard(pattern string) []string {
	if unknown.IsOpen(pattern) || m.isOutside(pattern) {
		return []string{unknown.Value}
	}
	return strings.Fields(m.shell("ls -d " + pattern))
}

func (m *Makefile) mapWords(list string, change func(string) string) string {
	var changed strings.Builder
	for _, word := range words(list) {
		part := change(word)
		if !m.step(len(part)) || changed.Len() > maxLength {
			return unknown.Value
		}
		changed.WriteString(" " + part)
	}
	return strings.TrimPrefix(changed.String(), " ")
}

// match returns the part of a word that a pattern's % stands for.
func match(pattern, word string) (stem string, fits bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	if !isPattern {
		return "", pattern == word
	}
	stem, hasPrefix := strings.CutPrefix(word, prefix)
	stem, hasSuffix := strings.CutSuffix(stem, suffix)
	return stem, hasPrefix && hasSuffix
}
