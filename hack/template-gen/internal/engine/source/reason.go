package source

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// rewrites turn the library's wording into one cause, in this order.
var rewrites = []struct{ pattern, replacement string }{
	// What each enclosing kustomization puts before the cause.
	{`^.*(recursed (accumulation of|merging from) path '[^']*'|couldn't make target for path '[^']*'|` +
		`accumulating resources from '[^']*'|accumulating (resources|components)|accumulateDirectory): "?`, ""},
	// A plugin's whole config, literals and all.
	{"trouble configuring builtin (\\w+) with config: `.*`: ", "$1: "},
	{`.*invalid literal source.*`, "a literal is not written as KEY=VALUE"},
	{`.*env source files.*`, "a line of an env file is not KEY=VALUE with a valid key, in UTF-8"},
	// A line of an env file that holds only a password becomes a key.
	{`.*illegally repeats the key.*`, "its literals, files and envs give one key twice"},
	{`(?:id )?resid\.ResId\{.*?Kind:"(\w*)".*?Name:(".*?"), Namespace:".*?"\}`, "$1 $2"},
	{`(\w+)\.\[noVer\]\.\[noGrp\]`, "$1"},
	{`/?\[noName\]|\.\[no(Ns|Grp|Ver)\]`, ""},
	{`updating name reference in '[^']*' field of '[^']*': |visit traversal on path: \[[^\]]*\]: `, ""},
	{`considering field '([^']*)' of object \S*: `, "at $1, "},
	{`found multiple possible referrals`, "a name could mean any of these objects"},
	{`wrong node kind: expected (\w+)Node but got (\w+)Node`, "a value is a $2 where a $1 is needed"},
	{`\ba Mapping\b`, "a map"},
	{`\ba Sequence\b`, "a list"},
	{`\ba Scalar\b`, "a single value"},
	{`nothing selected by ([^:]*).*`, "its source $1 matches no object"},
	{`multiple matches for selector ([^:]*).*`, "its source $1 matches several objects"},
	{`(.*: )?json: unsupported type.*`, "a key is not a string"},
	{`.*cannot unmarshal (\w+) into Go struct field \S*\.(\w+) of type.*`, "$2 cannot hold a value of type $1"},
	{`yaml: unmarshal errors:\s+(line \d+: )?`, ""},
	{"(!!\\w+) `[^`]*`", "$1"},
	// From where it starts to print an object, a patch or a value.
	{`( in object | for value | from \[patch: |: \[patch: |:? ?node contents|` +
		`map\[|\{"|\{\{|\n|: \[\{| in \[\d| JsonOp=| Patch=|: "| string: ).*`, ""},
}

// Reason is the cause within one of kustomize's errors about this graph: one short
// line, without the chain of enclosing kustomizations or the content of any file.
func (g *Graph) Reason(err error) string {
	text := strings.ReplaceAll(secret.WithoutCredentials(err.Error()), g.tree.Root()+"/", "")
	for _, rewrite := range rewrites {
		text = regexp.MustCompile("(?s)"+rewrite.pattern).ReplaceAllString(text, rewrite.replacement)
	}
	// A later kustomize may quote a secret in a message that no rewrite knows.
	text = secret.Scrub(text, g.secrets())
	const longest = 300
	text = finding.Clip(strings.TrimRight(text, ": "), longest)
	if text == "" {
		return "a value has the wrong type"
	}
	return text
}

// secrets are the secret values in the graph's sources, inline patches included.
func (g *Graph) secrets() []string {
	documents := slice.FlatMap(g.Kustomizations, func(k *Kustomization) []*yaml.Node { return k.Documents })
	for _, file := range g.Files {
		documents = append(documents, file.Documents...)
	}
	return secret.Values(documents...)
}
