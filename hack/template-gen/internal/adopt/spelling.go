package adopt

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// groupOf names a group after the directory of its outputs.
func groupOf(to string) string {
	dirs := slices.DeleteFunc(strings.Split(path.Dir(to), "/"), func(dir string) bool { return dir == "." || strings.Contains(dir, "{") })
	switch {
	case slices.Contains(dirs, "e2e"):
		return "e2e"
	case len(dirs) == 0:
		return "templates"
	case dirs[0] == "test": // so that test/x/templates is not released with templates
		return "test"
	}
	return dirs[len(dirs)-1]
}

// literally makes patterns that match just these names.
func literally(names []string) []string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = escape.Replace(name)
	}
	return patterns
}

func flowList(items []string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = inFlow(item)
	}
	return "[" + strings.Join(spelled, ", ") + "]"
}

func inFlow(text string) string {
	if strings.ContainsAny(text, ",?:[]{}") {
		return strconv.Quote(text)
	}
	return inBlock(text)
}

// inBlock quotes text unless YAML reads it bare as the same string.
func inBlock(text string) string {
	bare, err := yaml.Marshal(text)
	if err != nil || string(bare) != text+"\n" || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
