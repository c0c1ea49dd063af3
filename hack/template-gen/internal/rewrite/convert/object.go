package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/classpatch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// converter applies rules to whole documents. Sources, the objects in the middle of a
// build and the outputs all go through it, which is why their results can be compared.
type converter struct {
	translate.Translator
	classes *classpatch.Converter
	texts   map[string]*convertedText
}

func newConverter(set *fieldrules.Set, linter Linter, keepOrder bool) *converter {
	c := &converter{texts: map[string]*convertedText{}}
	c.Translator = translate.Translator{Rules: set, Object: c.document, KeepOrder: keepOrder}
	c.classes = &classpatch.Converter{Translator: c.Translator, RunTemplate: linter.RunTemplate}
	return c
}

// changes reports whether anything in a document is to be converted.
func (c *converter) changes(document *yaml.Node) bool {
	found := false
	converted := c.ConvertedReporting(document, func(*yaml.Node, *finding.Finding) { found = true })
	return found || !manifest.Equal(document, converted)
}

// document converts in place: the object itself, and the objects, references and
// ClusterClass patches inside it.
func (c *converter) document(node *yaml.Node, report fieldrules.Report) {
	if kind := c.Rules.Old(node); kind != nil {
		kind.Apply(node, report)
	}
	c.checkVersion(node, report)
	if classpatch.IsClass(node) {
		c.classes.Convert(node, report)
	}
	c.within(node, report)
}

// checkVersion lists an object whose version is a placeholder.
func (c *converter) checkVersion(object *yaml.Node, report fieldrules.Report) {
	version := manifest.Get(object, "apiVersion")
	if version == nil || manifest.Get(object, "spec") == nil {
		return
	}
	for _, kind := range c.Rules.Kinds {
		if kind.Name == manifest.Text(object, "kind") && mayBeOld(kind, version.Value) {
			report(version, finding.New("the version of this %s is filled in later, so it was not converted",
				kind.Name).
				Then("write %s here, and run convert again", kind.OldAPIVersion()))
		}
	}
}

func (c *converter) within(node *yaml.Node, report fieldrules.Report) {
	if node.Kind == yaml.ScalarNode {
		c.text(node, report)
	}
	if manifest.Text(node, "kind") == "Secret" {
		c.encoded(manifest.Get(node, "data"), report)
	}
	for _, child := range node.Content {
		if kind := c.Rules.Old(child); kind != nil && manifest.Get(child, "spec") == nil {
			edit.SetText(child, "apiVersion", kind.NewAPIVersion())
		}
		c.document(child, report)
	}
}

func (c *converter) mentionsOld(text string) bool {
	return slices.ContainsFunc(c.Rules.Kinds, func(k *fieldrules.Kind) bool { return mayBeOld(k, text) })
}

// mayBeOld reports whether a text has a kind's old apiVersion, or its group with a placeholder as the version.
func mayBeOld(kind *fieldrules.Kind, text string) bool {
	versions := strings.Split(text, kind.Group+"/")[1:]
	return strings.Contains(text, kind.OldAPIVersion()) ||
		slices.ContainsFunc(versions, fieldrules.StartsWithPlaceholder)
}
