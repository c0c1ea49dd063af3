package secret

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file recognizes Secrets, and the parts of a kustomization that write to one.

// resembles allows for a typo in a word, and for two in a long one.
func resembles(word, right string) bool {
	typos := len(right) / 6
	lengthGap := max(len(word)-len(right), len(right)-len(word)) // which is quicker than the distance
	return word == right || lengthGap <= typos && finding.Distance(word, right) <= typos
}

// isSecret tells a Secret from a reference to one, which has a name beside its kind.
// An object that has data and has lost its kind may be a Secret too.
func isSecret(node *yaml.Node) bool {
	has := func(key string) bool { return manifest.Get(node, key) != nil }
	if !has("kind") {
		return has("data") && has("apiVersion") || hasValue(node, "Secret") && hasValue(node, "v1")
	}
	isObject := has("data") || has("metadata") || has("apiVersion") && !has("name")
	return isObject && resembles(manifest.Text(node, "kind"), "Secret")
}

func hasValue(node *yaml.Node, text string) bool {
	for _, value := range manifest.Fields(node) {
		if value.Value == text {
			return true
		}
	}
	return false
}

// valuesOf finds a field under any key that resembles its name, and however often it is given.
func valuesOf(node *yaml.Node, name string) (values []*yaml.Node) {
	for key, value := range manifest.Fields(node) {
		if resembles(key.Value, name) {
			values = append(values, value)
		}
	}
	return values
}

func itemsOf(node *yaml.Node, name string) []*yaml.Node {
	return slice.FlatMap(valuesOf(node, name), manifest.Items)
}

func isGenerator(node *yaml.Node) bool { return isGeneratorKey(manifest.Text(node, "kind")) }

func isGeneratorKey(name string) bool { return resembles(name, "secretGenerator") }

func hasGenerator(node *yaml.Node) bool { return valuesOf(node, "secretGenerator") != nil }

// dataKeyName is what Kubernetes accepts as a key in a Secret.
var dataKeyName = memo.Regexp(`^([\w.-]+|<<)$`)

// mayBeValue reports whether a key of a Secret may be a misplaced value. kustomize makes a key of a line of an env file
// that holds only a password. The key's value is then empty, or what was left of the padding of base64.
func mayBeValue(key string, value *yaml.Node) bool {
	const encodedPadding = "PQ=="
	hasNoValue := value == nil || value.ShortTag() == "!!str" && (value.Value == "" || value.Value == encodedPadding)
	return hasNoValue || !dataKeyName().MatchString(placeholder.Any.Fill(key, "x"))
}

var literal = memo.Regexp(`(^|[\s\["'])[\w.-]+=`)

// IsLiteral reports whether a text is, or has run into, a generator's KEY=VALUE.
func IsLiteral(text string) bool { return literal().MatchString(text) }

var (
	dataPath  = memo.Regexp(`^[/.]?(data|stringData)([/.]|$)`)
	patchData = memo.Regexp(`(?m)(^|[\s{,"/])data("?:|/)`)
)

// feedsSecret counts any JSON patch for /data, since a patch file does not say what its target is.
func feedsSecret(node *yaml.Node) bool {
	switch {
	case manifest.Get(node, "op") != nil:
		return dataPath().MatchString(manifest.Text(node, "path"))
	case valuesOf(node, "sourceValue") != nil:
		targets := manifest.Items(manifest.Get(node, "targets"))
		return len(targets) == 0 || slices.ContainsFunc(targets, mayReplaceInSecret)
	}
	target := manifest.Get(node, "target")
	return target != nil && isPatchForSecret(target, manifest.Text(node, "patch"))
}

// isPatchForSecret goes by the target, because with one the patch's own kind means nothing.
func isPatchForSecret(target *yaml.Node, patch string) bool {
	if kind := manifest.Text(target, "kind"); kind != "" {
		return selectsSecrets(kind)
	}
	return patchData().MatchString(patch)
}

func mayReplaceInSecret(target *yaml.Node) bool {
	if kind := manifest.Text(target, "select", "kind"); kind != "" {
		return selectsSecrets(kind)
	}
	paths := manifest.Items(manifest.Get(target, "fieldPaths"))
	isInData := func(path *yaml.Node) bool { return dataPath().MatchString(path.Value) }
	return len(paths) == 0 || slices.ContainsFunc(paths, isInData)
}

// selectsSecrets reads a selector's kind as kustomize does, as a regular expression.
func selectsSecrets(kind string) bool {
	if !strings.ContainsAny(kind, `|.*+?()[]\^$`) {
		return resembles(kind, "Secret")
	}
	matches, err := regexp.MatchString("^(?:"+kind+")$", "Secret")
	return matches || err != nil
}

// Feed is a file that a kustomization or a plugin's config names, and that does not show itself that it is secret.
type Feed struct {
	Path   string     // as it is written
	target *yaml.Node // of a patch; nil for a generator's file
}

// IsSecret reports whether the file, which holds this text, is secret as a whole.
func (f Feed) IsSecret(text string) bool { return f.target == nil || isPatchForSecret(f.target, text) }

// Feeds lists the files that a secretGenerator reads, and the patch files that have a target.
func Feeds(document *yaml.Node) (feeds []Feed) {
	generators := itemsOf(document, "secretGenerator")
	if isGenerator(document) {
		generators = []*yaml.Node{document}
	}
	for _, generator := range generators {
		for _, entry := range itemsOf(generator, "files") {
			feeds = append(feeds, Feed{Path: entry.Value[strings.Index(entry.Value, "=")+1:]})
		}
		for _, entry := range itemsOf(generator, "envs") {
			feeds = append(feeds, Feed{Path: entry.Value})
		}
	}
	patches := slices.Concat(itemsOf(document, "patches"), itemsOf(document, "patchesJson6902"))
	for _, patch := range append(patches, document) {
		if file, target := manifest.Text(patch, "path"), manifest.Get(patch, "target"); file != "" && target != nil {
			feeds = append(feeds, Feed{file, target})
		}
	}
	return feeds
}
