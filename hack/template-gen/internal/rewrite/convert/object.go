package convert

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// converter applies rules to whole documents. Sources, the objects in the middle of a
// build and the outputs all go through it, which is why their results can be compared.
type converter struct {
	rules      *rules.Set
	classFacts map[manifest.Fingerprint]classFacts
	keepOrder  bool // never move an item to the end of its list
	texts      map[string]*convertedText
}

func newConverter(set *rules.Set) *converter {
	return &converter{rules: set, classFacts: map[manifest.Fingerprint]classFacts{}, texts: map[string]*convertedText{}}
}

func ignore(*yaml.Node, *finding.Finding) {}

// converted returns a converted copy. It takes nil too.
func (c *converter) converted(document *yaml.Node, report rules.Report) *yaml.Node {
	if document = edit.Copy(document); document != nil {
		c.document(document, report)
	}
	return document
}

// changes reports whether anything in a document is to be converted.
func (c *converter) changes(document *yaml.Node) bool {
	found := false
	converted := c.converted(document, func(*yaml.Node, *finding.Finding) { found = true })
	return found || !manifest.Equal(document, converted)
}

// document converts in place: the object itself, and the objects, references and
// ClusterClass patches inside it.
func (c *converter) document(node *yaml.Node, report rules.Report) {
	if kind := c.rules.Old(node); kind != nil {
		kind.Apply(node, report)
	}
	if version := manifest.Get(node, "apiVersion"); version != nil && manifest.Get(node, "spec") != nil {
		for _, kind := range c.rules.Kinds {
			if kind.Name == manifest.Text(node, "kind") && mayBeOld(kind, version.Value) {
				report(version, finding.New("the version of this %s is filled in later, so it was not converted", kind.Name).
					Then("write %s here, and run convert again", kind.OldAPIVersion()))
			}
		}
	}
	c.within(node, report)
	if manifest.Text(node, "kind") == "ClusterClass" {
		dropEmptyPatches(node)
	}
}

func (c *converter) within(node *yaml.Node, report rules.Report) {
	if node.Kind == yaml.ScalarNode {
		c.text(node, report)
	}
	c.classPatch(node, report)
	if manifest.Text(node, "kind") == "Secret" {
		c.encoded(manifest.Get(node, "data"), report)
	}
	for _, child := range node.Content {
		if kind := c.rules.Old(child); kind != nil && manifest.Get(child, "spec") == nil {
			edit.SetText(child, "apiVersion", kind.NewAPIVersion())
		}
		c.document(child, report)
	}
}

// convertedText is a string after conversion, and what needs a person in it, by the text's own lines.
type convertedText struct {
	text     string
	problems []*finding.Finding
}

// text converts the objects that a string holds as YAML, as a ConfigMap's values do.
func (c *converter) text(node *yaml.Node, report rules.Report) {
	if !strings.Contains(node.Value, "apiVersion") || !strings.Contains(node.Value, "kind") {
		return
	}
	done := c.convertText(node.Value)
	node.Value = done.text
	for _, problem := range done.problems {
		own := *problem
		report(&yaml.Node{Line: edit.LineWithin(node, problem.Pos.Line), Column: node.Column}, &own)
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

// file converts a file of whole objects.
func (c *converter) file(file *edit.File, list func(*finding.Finding)) {
	for i, document := range file.Documents {
		if document.Kind == yaml.ScalarNode {
			for _, problem := range c.leftovers(document.Value) {
				problem.Pos = file.Pos(document.Line + problem.Pos.Line - 1)
				list(problem)
			}
			continue
		}
		if kind := c.rules.Old(document); kind == nil || checkText(kind, file, i, list) {
			c.document(document, reportIn(file, list))
		}
	}
}

// checkText lists the lines of an object that the rules do not see. It returns false if the
// object must stay as it is, because a field that moves could leave its if or its loop.
func checkText(kind *rules.Kind, file *edit.File, index int, list func(*finding.Finding)) (canConvert bool) {
	document, lastLine := file.Documents[index], 0
	manifest.Walk(document, func(_ manifest.Path, node *yaml.Node) { lastLine = max(lastLine, node.Line) })
	gaps := slices.DeleteFunc(slices.Clone(file.Gaps), func(gap edit.Gap) bool {
		isInNext := index+1 < len(file.Documents) && gap.Line > file.Documents[index+1].Line
		return gap.Line < document.Line || isInNext || gap.Line > lastLine && gap.IsLogic
	})
	if i := slices.IndexFunc(gaps, func(gap edit.Gap) bool { return gap.IsLogic }); i >= 0 {
		list(finding.At(file.Pos(gaps[i].Line), "this %s has a condition or a loop among its fields, so it was not converted", kind.Name).
			Then("convert it to %s by hand", kind.To))
		return false
	}
	for _, problem := range manifest.DuplicateKeys("", document) {
		list(finding.At(file.Pos(problem.Pos.Line), "this key of a %s is given twice, so only the first was converted", kind.Name).
			Then("merge the two, and check that the result has the form of %s", kind.To))
	}
	for _, gap := range gaps {
		list(finding.At(file.Pos(gap.Line), "this line of a %s is filled in later, so what it stands for was not converted", kind.Name).
			Then("check that it is still in the right place, and that it gives the fields of %s", kind.To))
	}
	return true
}

// reportIn lists the problems that concern a value which is written in a file.
func reportIn(file *edit.File, list func(*finding.Finding)) rules.Report {
	return func(value *yaml.Node, problem *finding.Finding) {
		if !edit.IsNew(value) {
			problem.Pos = file.Pos(value.Line)
			list(problem)
		}
	}
}

func (c *converter) mentionsOld(text string) bool {
	return slices.ContainsFunc(c.rules.Kinds, func(k *rules.Kind) bool { return mayBeOld(k, text) })
}

// mayBeOld reports whether a text has a kind's old apiVersion, or its group with a placeholder as the version.
func mayBeOld(kind *rules.Kind, text string) bool {
	return slices.ContainsFunc(strings.Split(text, kind.Group+"/")[1:], rules.StartsWithPlaceholder) || strings.Contains(text, kind.OldAPIVersion())
}

var typeField = regexp.MustCompile(`\b(apiVersion|kind)\\?["']?:\s*\\?["']?([\w./-]+)`)

// leftovers finds old objects and references in a text without parsing it: an old
// apiVersion that has one of its kinds as the nearest kind above or below.
func (c *converter) leftovers(text string) (problems []*finding.Finding) {
	fields := typeField.FindAllStringSubmatchIndex(text, -1)
	is := func(i int, key, value string) bool {
		return i >= 0 && i < len(fields) && text[fields[i][2]:fields[i][3]] == key && text[fields[i][4]:fields[i][5]] == value
	}
	for i, field := range fields {
		for _, kind := range c.rules.Kinds {
			if is(i, "apiVersion", kind.OldAPIVersion()) && (is(i+1, "kind", kind.Name) || is(i-1, "kind", kind.Name)) {
				pos := finding.Pos{Line: 1 + strings.Count(text[:field[0]], "\n")}
				problems = append(problems, finding.At(pos, "this text holds a %s at %s, and is not YAML that can be edited", kind.Name, kind.From).
					Then("convert it to %s by hand", kind.To))
				break
			}
		}
	}
	return problems
}

// encoded converts the objects in a Secret's data.
func (c *converter) encoded(data *yaml.Node, report rules.Report) {
	for key, value := range manifest.Fields(data) {
		text, err := base64.StdEncoding.DecodeString(value.Value)
		if err != nil {
			continue
		}
		done := c.convertText(string(text))
		if done.text != string(text) {
			value.Value = base64.StdEncoding.EncodeToString([]byte(done.text))
		}
		for _, problem := range done.problems {
			own := *problem
			report(key, &own)
		}
	}
}
