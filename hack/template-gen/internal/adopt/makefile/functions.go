package makefile

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

func (p *parser) function(name, rest string, in scope) string {
	raw := append(splitOutside(rest, ','), "", "")
	arg := func(i int) string { return p.expand(raw[i], in) }
	isTrue := func(i int) bool {
		return strings.TrimSpace(p.expand(raw[i], scope{locals: in.locals, depth: in.depth})) != ""
	}
	switch name {
	case "shell":
		return strings.Join(strings.Fields(p.Shell(p.expand(rest, in))), " ")
	case "info", "warning", "error":
		return ""
	case "eval":
		p.parse(p.expand(rest, in))
		return ""
	case "if":
		if isTrue(0) {
			return arg(1)
		}
		return arg(2)
	case "or":
		if isTrue(0) {
			return arg(0)
		}
		return arg(1)
	case "foreach":
		_, body, _ := strings.Cut(rest[len(raw[0]):], ","+raw[1]+",")
		return mapWords(strings.Fields(continuation.ReplaceAllString(arg(1), " ")), func(word string) string {
			return p.expand(body, in.with(map[string]string{strings.TrimSpace(raw[0]): word}))
		})
	case "call":
		arguments := map[string]string{}
		for i := 1; i < len(raw); i++ {
			arguments[strconv.Itoa(i)] = arg(i)
		}
		return p.value(strings.TrimSpace(arg(0)), in.with(arguments))
	case "subst":
		return strings.ReplaceAll(arg(2), arg(0), arg(1))
	case "patsubst":
		return patsubst(arg(0), arg(1), arg(2))
	case "word":
		number, _ := strconv.Atoi(strings.TrimSpace(arg(0)))
		if words := strings.Fields(arg(1)); number > 0 && number <= len(words) {
			return words[number-1]
		}
		return ""
	case "findstring":
		if strings.Contains(arg(1), arg(0)) {
			return arg(0)
		}
		return ""
	case "addprefix":
		return patsubst("%", arg(0)+"%", arg(1))
	case "addsuffix":
		return patsubst("%", "%"+arg(0), arg(1))
	case "filter", "filter-out":
		patterns := strings.Fields(arg(0))
		return strings.Join(slices.DeleteFunc(strings.Fields(arg(1)), func(word string) bool {
			return slices.ContainsFunc(patterns, func(pattern string) bool { _, fits := match(pattern, word); return fits }) != (name == "filter")
		}), " ")
	}
	return p.wordFunction(name, strings.Fields(p.expand(rest, in)))
}

// wordFunction has the functions whose one argument is a list of words.
func (p *parser) wordFunction(name string, words []string) string {
	switch name {
	case "strip":
		return strings.Join(words, " ")
	case "sort":
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
	case "firstword":
		return append(words, "")[0]
	case "lastword":
		return append([]string{""}, words...)[len(words)]
	case "abspath", "realpath":
		return mapWords(words, func(word string) string { return p.Files.Abs(p.resolve(word)) })
	case "dir":
		return mapWords(words, func(word string) string { return cmp.Or(word[:strings.LastIndex(word, "/")+1], "./") })
	case "notdir":
		return mapWords(words, func(word string) string { return word[strings.LastIndex(word, "/")+1:] })
	case "basename":
		return mapWords(words, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "wildcard":
		return strings.Join(strings.Fields(p.Shell("ls -d "+strings.Join(words, " "))), " ")
	}
	return p.Unset("function_" + strings.ReplaceAll(name, "-", "_"))
}

func mapWords(words []string, change func(string) string) string {
	var changed strings.Builder
	for _, word := range words {
		if changed.Len() < maxLength {
			changed.WriteString(" " + change(word))
		}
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

func patsubst(from, to, text string) string {
	return mapWords(strings.Fields(text), func(word string) string {
		if stem, fits := match(from, word); fits {
			return strings.Replace(to, "%", stem, 1)
		}
		return word
	})
}
