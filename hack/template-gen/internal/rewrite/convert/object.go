package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// converter applies rules to whole documents. Sources, the objects in the middle of a
// build and the outputs all go through it, which is why their results can be compared.
type converter struct {
	rules     *fieldrules.Set
	linter    Linter
	keepOrder bool // never move an item to the end of its list
	texts     map[string]*convertedText

	// What the outputs tell about each operation of a ClusterClass. Equal operations share that, since
	// they may come from one source. But a hand-written file that nothing else reads is a scope of its own.
	states      map[operationKey][]templateState
	emptyValues map[operationKey]emptyValue
	standsAlone map[string]bool
	scope       string
}

func newConverter(set *fieldrules.Set, linter Linter, keepOrder bool) *converter {
	return &converter{
		rules: set, linter: linter, keepOrder: keepOrder, texts: map[string]*convertedText{},
		states: map[operationKey][]templateState{}, emptyValues: map[operationKey]emptyValue{}, standsAlone: map[string]bool{},
	}
}

// enter sets the scope for the documents of a file.
func (c *converter) enter(file *edit.File) (leave func()) {
	outer := c.scope
	if name := file.Pos(0).File; c.standsAlone[name] {
		c.scope = name
	}
	return func() { c.scope = outer }
}

// ignore is the report of a conversion whose problems are listed elsewhere.
func ignore(*yaml.Node, *finding.Finding) {}

// converted returns a converted copy. It takes nil too.
func (c *converter) converted(document *yaml.Node, report fieldrules.Report) *yaml.Node {
	document = edit.Copy(document)
	if document != nil {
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
func (c *converter) document(node *yaml.Node, report fieldrules.Report) {
	if kind := c.rules.Old(node); kind != nil {
		kind.Apply(node, report)
	}
	c.checkVersion(node, report)
	if isClass(node) {
		c.class(node, report)
	}
	c.within(node, report)
}

// checkVersion lists an object whose version is a placeholder.
func (c *converter) checkVersion(object *yaml.Node, report fieldrules.Report) {
	version := manifest.Get(object, "apiVersion")
	if version == nil || manifest.Get(object, "spec") == nil {
		return
	}
	for _, kind := range c.rules.Kinds {
		if kind.Name == manifest.Text(object, "kind") && mayBeOld(kind, version.Value) {
			report(version, finding.New("the version of this %s is filled in later, so it was not converted", kind.Name).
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
		if kind := c.rules.Old(child); kind != nil && manifest.Get(child, "spec") == nil {
			edit.SetText(child, "apiVersion", kind.NewAPIVersion())
		}
		c.document(child, report)
	}
}

func (c *converter) mentionsOld(text string) bool {
	return slices.ContainsFunc(c.rules.Kinds, func(k *fieldrules.Kind) bool { return mayBeOld(k, text) })
}

// mayBeOld reports whether a text has a kind's old apiVersion, or its group with a placeholder as the version.
func mayBeOld(kind *fieldrules.Kind, text string) bool {
	versions := strings.Split(text, kind.Group+"/")[1:]
	return strings.Contains(text, kind.OldAPIVersion()) || slices.ContainsFunc(versions, fieldrules.StartsWithPlaceholder)
}
