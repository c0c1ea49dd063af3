package convert

import (
	"encoding/base64"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// convertedText is a string after conversion, and what must be fixed by hand in it, by the text's own lines.
type convertedText struct {
	text     string
	problems []*finding.Finding
}

// text converts the objects that a string holds as YAML, as a ConfigMap's values do.
func (c *converter) text(node *yaml.Node, report fieldrules.Report) {
	if !strings.Contains(node.Value, "apiVersion") || !strings.Contains(node.Value, "kind") {
		return
	}
	done := c.convertText(node.Value)
	node.Value = done.text
	for _, problem := range finding.Merge(done.problems) { // copies, since report gives each a position
		line := edit.InPlaceOf(node, "")
		line.Line = edit.LineWithin(node, problem.Pos.Line)
		report(line, problem)
	}
}

func (c *converter) convertText(text string) *convertedText {
	if c.texts[text] != nil {
		return c.texts[text]
	}
	done := &convertedText{text: text}
	c.texts[text] = done
	if !c.mentionsOld(text) {
		return done
	}
	done.problems = c.leftovers(text)
	if file, err := edit.Parse("", []byte(text)); err == nil {
		var problems []*finding.Finding
		c.file(file, func(problem *finding.Finding) { problems = append(problems, problem) })
		if data, err := file.Bytes(); err == nil {
			done.text, done.problems = string(data), problems
		}
	}
	return done
}

var typeField = memo.Regexp(`\b(apiVersion|kind)\\?["']?:\s*\\?["']?([\w./-]+)`)

// leftovers finds old objects and references in a text without parsing it: an old
// apiVersion that has one of its kinds as the nearest kind above or below.
func (c *converter) leftovers(text string) (problems []*finding.Finding) {
	fields := typeField().FindAllStringSubmatchIndex(text, -1)
	is := func(i int, key, value string) bool {
		if i < 0 || i >= len(fields) {
			return false
		}
		at := fields[i]
		return text[at[2]:at[3]] == key && text[at[4]:at[5]] == value
	}
	for i, field := range fields {
		kind := slice.Find(c.Rules.Kinds, func(k *fieldrules.Kind) bool {
			return is(i, "apiVersion", k.OldAPIVersion()) && (is(i+1, "kind", k.Name) || is(i-1, "kind", k.Name))
		})
		if kind != nil {
			problems = append(problems, finding.At(finding.Pos{Line: 1 + strings.Count(text[:field[0]], "\n")},
				"this text holds a %s at %s, and is not YAML that can be edited", kind.Name, kind.From).
				Then("convert it to %s by hand", kind.To))
		}
	}
	return problems
}

// encoded converts the objects in a Secret's data.
func (c *converter) encoded(data *yaml.Node, report fieldrules.Report) {
	for key, value := range manifest.Fields(data) {
		text, err := base64.StdEncoding.DecodeString(value.Value)
		if err != nil {
			continue
		}
		done := c.convertText(string(text))
		if done.text != string(text) {
			value.Value = base64.StdEncoding.EncodeToString([]byte(done.text))
		}
		for _, problem := range finding.Merge(done.problems) {
			report(key, problem)
		}
	}
}
