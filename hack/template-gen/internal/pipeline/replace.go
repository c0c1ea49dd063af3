package pipeline

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/gotemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// replace applies the entry's replace to result.Built. A NEW is filled in only if
// its OLD matches, so an output needs only the values that it uses.
func (r *Runner) replace(result *Result) ([]byte, error) {
	text, entry := result.Built, result.Target.Entry
	if len(entry.Replace) == 0 {
		return text, nil
	}
	// In a checkout with CRLF, a key of several lines must still match.
	lf, crlf := []byte("\n"), []byte("\r\n")
	isCRLF := bytes.Contains(text, crlf) && bytes.Count(text, crlf) == bytes.Count(text, lf)
	allKeys := strings.Join(slices.Collect(maps.Keys(entry.Replace)), "")
	if !isCRLF || strings.Contains(allKeys, "\r") {
		return r.replaceIn(text, result)
	}
	replaced, err := r.replaceIn(bytes.ReplaceAll(text, crlf, lf), result)
	return bytes.ReplaceAll(replaced, lf, crlf), err
}

func (r *Runner) replaceIn(text []byte, result *Result) ([]byte, error) {
	entry := result.Target.Entry
	result.replaced = map[string]bool{}
	filled := map[string][]byte{}
	var problems []*finding.Finding
	replaced := anyOf(entry.Replace).ReplaceAllFunc(text, func(match []byte) []byte {
		old := string(match)
		if !result.replaced[old] {
			var err error
			filled[old], err = r.fillReplacement(result, old)
			result.replaced[old] = true
			problems = append(problems, finding.All(err)...)
		}
		return filled[old]
	})
	hasValues := len(problems) == 0 && result.Private && !r.options.Placeholders
	if hasValues && isYAML(text) && !isYAML(replaced) && manifest.IsYAMLName(result.Target.Output) {
		// lint sees only placeholders, so nothing else would notice.
		return nil, finding.At(entry.Pos("replace"),
			"the output is no longer valid YAML once the values are filled in").
			Then("look for a line break, a quote or a colon in the values, " +
				"and add `| quote` or `| b64enc` to the action")
	}
	return replaced, finding.Join(problems)
}

func isYAML(text []byte) bool {
	_, err := manifest.Decode("", text)
	return err == nil
}

// anyOf matches the keys of replace. Of those that start at one place, the longest wins.
func anyOf(replace map[string]string) *regexp.Regexp {
	var quoted []string
	for old := range replace {
		quoted = append(quoted, regexp.QuoteMeta(strings.ToValidUTF8(old, "\uFFFD")))
	}
	slices.SortFunc(quoted, func(a, b string) int { return len(b) - len(a) })
	return regexp.MustCompile(strings.Join(quoted, "|"))
}

// readsAllValues matches the dot or $ on its own, as in `index . "a-b"` and `toYaml $`.
var readsAllValues = memo.Regexp(`[\s(<|=][.$][\s)>|]`)

// fillReplacement runs the actions in the NEW that belongs to old.
func (r *Runner) fillReplacement(result *Result, old string) ([]byte, error) {
	entry := result.Target.Entry
	text, pos := []byte(entry.Replace[old]), entry.Pos("replace", old)
	if !bytes.Contains(text, []byte("<<")) {
		return text, nil
	}
	variables, err := gotemplate.Variables(pos.File, text)
	if err != nil {
		return nil, movedTo(pos, err)
	}
	outside := r.secretValuesIn(text, variables)
	isUnset := func(v vars.Variable) bool {
		_, inConfig := entry.Values[v.Name]
		_, isGiven := r.options.Values[v.Name]
		return !inConfig && !isGiven
	}
	for _, v := range variables {
		if r.options.Placeholders && v.Required && isUnset(v) { // a report needs no credentials
			outside[v.Name] = *manifest.String("")
		}
	}
	render := func(values vars.Values) ([]byte, error) { return gotemplate.Render(pos.File, text, values) }
	filled, err := r.fill(result.Target, outside, render)
	isPrivate := len(outside) > 0 || err != nil && r.options.Placeholders && slices.ContainsFunc(variables, isUnset)
	if isPrivate {
		result.Private = true
		result.privateSettings += fmt.Sprintf("%q %q", old, text)
		for _, v := range variables {
			result.privateSettings += fmt.Sprintf(" %q", vars.Values(entry.Values).Text(v.Name))
		}
	}
	switch {
	case err == nil:
	case isPrivate && r.options.Placeholders: // such as b64dec, which no placeholder survives
		return []byte(old), nil
	case !r.options.ShowSecrets && quotesAny(err, outside):
		return nil, failsWithValues(pos)
	}
	return filled, movedTo(pos, err)
}

// secretValuesIn returns those of the secretValues that a NEW with these variables can read.
func (r *Runner) secretValuesIn(text []byte, variables []vars.Variable) vars.Values {
	values := r.secretValues(text)
	if !readsAllValues().Match(text) {
		isRead := slice.Set(slice.Map(variables, func(v vars.Variable) string { return v.Name }))
		maps.DeleteFunc(values, func(name string, _ yaml.Node) bool { return !isRead[name] })
	}
	return values
}

// movedTo points findings about a NEW, whose lines count from its own start, at its key in the config.
func movedTo(pos finding.Pos, err error) error {
	for _, problem := range finding.All(err) {
		problem.Pos = pos
		problem.Notes = slices.DeleteFunc(problem.Notes, func(note finding.Note) bool { return note.Pos.File != "" })
	}
	return err
}
