package source

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Suspect returns what is wrong with a file's form, or nil. kustomize lets some
// of it pass, so it is a reason for a failure, never a failure of its own.
func (y *YAML) Suspect() error {
	if y.Malformed != nil {
		return y.Malformed
	}
	for _, document := range y.Documents {
		if repeated := manifest.DuplicateKeys(y.File, document); len(repeated) > 0 {
			return repeated[0]
		}
	}
	if conflict := manifest.ConflictMarker(y.File, y.Data); conflict != nil {
		return conflict
	}
	return nil
}

// SuspectAsObjects is Suspect for a file that must hold Kubernetes objects.
func (y *YAML) SuspectAsObjects() error {
	if err := y.Suspect(); err != nil {
		return err
	}
	for _, object := range manifest.Objects(y.Documents) {
		pos := manifest.PosOf(y.File, object.Node)
		switch {
		case object.Node.Kind != yaml.MappingNode:
			return finding.At(pos, "this document is no Kubernetes object").Then("give it apiVersion, kind and metadata, or move it out")
		case len(object.Node.Content) == 0:
			continue
		case object.ID.Kind == "":
			return finding.At(pos, "this object has no kind").Then("add one")
		case object.ID.Name == "":
			return finding.At(pos, "this %s has no metadata.name", object.ID.Kind).Then("add one")
		}
		if empty := emptyItem(object.Node); empty != nil {
			return finding.At(manifest.PosOf(y.File, empty), "a list has an empty item, which kustomize refuses").Then("fill it in, or remove its dash")
		}
	}
	return nil
}

func emptyItem(node *yaml.Node) (empty *yaml.Node) {
	manifest.Walk(node, func(_ manifest.Path, value *yaml.Node) {
		for _, item := range manifest.Items(value) {
			if empty == nil && manifest.IsNull(item) {
				empty = item
			}
		}
	})
	return empty
}

var (
	// chainLink is what each enclosing kustomization puts before the cause.
	chainLink = regexp.MustCompile(`(?s)^.*(recursed (accumulation of|merging from) path '[^']*'|couldn't make target for path '[^']*'|accumulating resources from '[^']*'|accumulating (resources|components)|accumulateDirectory): "?`)
	// pluginDump is a plugin's whole config, literals and all, between the plugin and the cause.
	pluginDump = regexp.MustCompile("(?s)trouble configuring builtin (\\w+) with config: `.*`: ")
	// valueDump is where the library starts to print an object, a patch or a value.
	valueDump = regexp.MustCompile(`(?s)( in object | from \[patch: |: \[patch: |:? ?node contents|map\[|map\x60|\{"|\{\{|\n| \x60|: \[\{| in \[\d| JsonOp=| Patch=|: "| string: ).*`)
)

// Reason is the cause within one of kustomize's errors: one short line, without
// the chain of enclosing kustomizations, and without the content of any file.
func Reason(err error) string {
	text := chainLink.ReplaceAllString(withoutCredentials(err.Error()), "")
	text = pluginDump.ReplaceAllString(text, "$1: ")
	text = strings.ReplaceAll(text, "yaml: unmarshal errors:\n  ", "")
	switch { // these quote the offending literal or line
	case strings.Contains(text, "invalid literal source"):
		return "a literal is not written as KEY=VALUE"
	case strings.Contains(text, "env source files"):
		return "a line of an env file is not KEY=VALUE with a valid key, in UTF-8"
	}
	text = strings.TrimRight(valueDump.ReplaceAllString(text, ""), ": ")
	const longest = 300
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if text == "" {
		return "a value has the wrong type"
	}
	return text
}
