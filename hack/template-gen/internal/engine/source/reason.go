package source

import (
	"regexp"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// rewrites turn the library's wording into one cause, in this order.
var rewrites = []struct{ pattern, replacement string }{
	// What each enclosing kustomization puts before the cause.
	{`^.*(recursed (accumulation of|merging from) path '[^']*'|couldn't make target for path '[^']*'|accumulating resources from '[^']*'|accumulating (resources|components)|accumulateDirectory): "?`, ""},
	// A plugin's whole config, literals and all.
	{"trouble configuring builtin (\\w+) with config: `.*`: ", "$1: "},
	{`.*invalid literal source.*`, "a literal is not written as KEY=VALUE"},
	{`.*env source files.*`, "a line of an env file is not KEY=VALUE with a valid key, in UTF-8"},
	{`(?:id )?resid\.ResId\{.*?Kind:"(\w*)".*?Name:(".*?"), Namespace:".*?"\}`, "$1 $2"},
	{`yaml: unmarshal errors:\s+(line \d+: )?`, ""},
	{"(!!\\w+) `[^`]*`", "$1"},
	// From where it starts to print an object, a patch or a value.
	{`( in object | for value | from \[patch: |: \[patch: |:? ?node contents|map\[|\{"|\{\{|\n|: \[\{| in \[\d| JsonOp=| Patch=|: "| string: ).*`, ""},
}

// Reason is the cause within one of kustomize's errors about this graph: one short
// line, without the chain of enclosing kustomizations or the content of any file.
func (g *Graph) Reason(err error) string {
	text := strings.ReplaceAll(withoutCredentials(err.Error()), g.tree.Root()+"/", "")
	for _, rewrite := range rewrites {
		text = regexp.MustCompile("(?s)"+rewrite.pattern).ReplaceAllString(text, rewrite.replacement)
	}
	// The rewrites know only the messages of today.
	for _, secret := range g.secrets() {
		text = strings.ReplaceAll(text, secret, "(hidden)")
	}
	const longest = 300
	if text = strings.TrimRight(text, ": "); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	if text == "" {
		return "a value has the wrong type"
	}
	return text
}

// secrets are the values of the graph's Secrets, but for those so short that any text has them.
func (g *Graph) secrets() []string {
	const shortest = 6
	var values []string
	add := func(value string) {
		if len(value) >= shortest {
			values = append(values, value)
		}
	}
	for _, file := range g.Files {
		for _, object := range manifest.Objects(file.Documents) {
			for _, field := range []string{"data", "stringData"} {
				for _, value := range manifest.Fields(manifest.Get(object.Node, field)) {
					if object.ID.Kind == "Secret" {
						add(value.Value)
					}
				}
			}
		}
	}
	for _, k := range g.Kustomizations {
		for _, generator := range k.Spec.SecretGenerator {
			for _, literal := range generator.LiteralSources {
				_, value, _ := strings.Cut(literal, "=")
				add(value)
			}
		}
	}
	return values
}
