package vars

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// ParseValues reads a YAML mapping or KEY=value lines, depending on the first line
// that is not a comment. Its errors never quote a value.
func ParseValues(file string, data []byte) (Values, error) { return parseValues(file, data, data) }

// ParseClusterctlConfig is ParseValues for clusterctl's config, of which clusterctl reads the first document only.
func ParseClusterctlConfig(file string, data []byte) (Values, error) {
	return parseValues(file, data, firstDocument(data))
}

func firstDocument(data []byte) []byte {
	data = manifest.Clean(data)
	start := regexp.MustCompile(`\A(\s*[#%].*\n)*\s*(---)?`).Find(data)
	if end := regexp.MustCompile(`\n(---|\.\.\.)(\s|\z)`).FindIndex(data[len(start):]); end != nil {
		return data[:len(start)+end[0]+1]
	}
	return data
}

var assignment = memo.Regexp(`^[ \t]*(?:export[ \t]+)?([\pL\pN_][\pL\pN_.-]*)[ \t]*=`)

// parseValues reads data as KEY=value lines, or else its part asYAML as a mapping.
func parseValues(file string, data, asYAML []byte) (Values, error) {
	text := manifest.Clean(string(data))
	for line := range strings.Lines(text) {
		if assignment().MatchString(line) {
			return parseAssignments(file, text)
		} else if !isBlank(line) {
			break
		}
	}
	return parseMapping(file, asYAML)
}

// isBlank reports whether a line is empty or only a comment.
func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func parseMapping(file string, data []byte) (Values, error) {
	documents, err := manifest.Decode(file, data)
	if err != nil {
		return nil, err
	}
	values := Values{}
	for _, document := range documents {
		if document.Kind != yaml.MappingNode {
			return nil, finding.At(manifest.PosOf(file, document),
				"the values are neither a YAML mapping nor KEY=value lines").
				Then("write each as KEY: value, or each as KEY=value")
		}
		if repeated := manifest.DuplicateKeys(file, document); len(repeated) > 0 {
			return nil, finding.Join(repeated)
		}
		for key, value := range manifest.Fields(manifest.Expand(document)) {
			values[key.Value] = *value
		}
	}
	return values, nil
}

func parseAssignments(file, text string) (Values, error) {
	if conflict := manifest.ConflictMarker(file, []byte(text)); conflict != nil {
		return nil, conflict
	}
	values := Values{}
	for pos := (finding.Pos{File: file, Line: 1}); text != ""; pos.Line++ {
		line, rest, _ := strings.Cut(text, "\n")
		if isBlank(line) {
			text = rest
			continue
		}
		head := assignment().FindStringSubmatch(line)
		if head == nil {
			return nil, finding.At(pos, "this line is not KEY=value, unlike the lines above it").
				Then("correct the line, or comment it out with #")
		}
		name := head[1]
		value, after, problem := cutValue(name, text[len(head[0]):])
		if problem != nil {
			problem.Pos = pos
			return nil, problem
		}
		values[name] = scalar(value)
		pos.Line += strings.Count(text[:len(text)-len(after)], "\n")
		_, text, _ = strings.Cut(after, "\n")
	}
	return values, nil
}

// cutValue reads the value that follows NAME=. after is the rest of its last line, and the lines below.
func cutValue(name, text string) (value, after string, problem *finding.Finding) {
	quoted := strings.TrimLeft(text, " \t")
	if !strings.HasPrefix(quoted, `"`) && !strings.HasPrefix(quoted, "'") {
		value, _, _ = strings.Cut(text, "\n")
		value, _, _ = strings.Cut(value, " #")
		value, _, _ = strings.Cut(value, "\t#")
		return strings.TrimSpace(value), text[len(value):], nil
	}
	value, length := unquote(quoted)
	if length == 0 {
		return "", "", finding.New("the value of %s has no closing quote", name).Then("add the quote")
	}
	after = quoted[length:]
	if line, _, _ := strings.Cut(after, "\n"); !isBlank(line) {
		return "", "", finding.New("the value of %s has text after its closing quote", name).
			Then(`put the whole value in double quotes, and write a quote inside it as \"`)
	}
	return value, after, nil
}

// unquote reads the quoted value that text starts with. length is 0 if it does not end.
func unquote(text string) (value string, length int) {
	var out strings.Builder
	for i := 1; i < len(text); i++ {
		switch escapes := text[0] == '"' && text[i] == '\\' && i+1 < len(text); {
		case text[i] == text[0]:
			return out.String(), i + 1
		case escapes && text[i+1] == 'n':
			out.WriteByte('\n')
			i++
		case escapes && strings.IndexByte("\"\\$`", text[i+1]) >= 0:
			i++
			fallthrough
		default:
			out.WriteByte(text[i])
		}
	}
	return "", 0
}

// Quote quotes a value for a KEY=value line, so that ParseValues gives it back and a shell runs none of it.
func Quote(value string) string {
	isSpecial := func(r rune) bool { return !placeholder.IsNameRune(r) && !strings.ContainsRune("-./:,=+@%", r) }
	switch {
	case !strings.ContainsFunc(value, isSpecial):
		return value
	case !strings.ContainsAny(value, "'\n"):
		return "'" + value + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "\n", `\n`).Replace(value) + `"`
}
