package adopt

import (
	"context"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// repository is the survey, with what the search for pairs learns about it.
type repository struct {
	*survey.Repository
	sourcePaths []string       // the templates that e2e configs name
	commands    *shell.Project // follows the repository's rules

	// Answers that are asked for many times.
	globs     map[string][]string
	objects   map[string][]manifest.Fingerprint
	builtForm map[string]bool
}

func openRepository(ctx context.Context, files *tree.Tree) *repository {
	r := &repository{
		Repository: survey.Of(ctx, files),
		globs:      map[string][]string{}, objects: map[string][]manifest.Fingerprint{}, builtForm: map[string]bool{},
	}
	r.commands = &shell.Project{Files: files, Original: r.original, Build: r.buildForRules}
	r.readTestConfigs()
	r.AskGit(ctx, r.sourcePaths)
	return r
}

func remembered[K comparable, V any](answers map[K]V, question K, compute func() V) V {
	if _, known := answers[question]; !known {
		answers[question] = compute()
	}
	return answers[question]
}

// matching returns the directories that an entry's from stands for.
func (r *repository) matching(from string) []string {
	isBuildable := func(dir string) bool { return source.IsBuildable(r.Tree, dir) }
	return remembered(r.globs, from, func() []string { return slice.Filter(r.Tree.Glob(from), isBuildable) })
}

// body is a file's text below its header.
func (r *repository) body(name string) string {
	_, body := shell.SplitHeader(r.Text[name])
	return body
}

// looksBuilt reports whether a file has the form that every version of kustomize
// gives its output: objects with sorted keys, and no comments.
func (r *repository) looksBuilt(name string) bool {
	return remembered(r.builtForm, name, func() bool {
		documents, _ := manifest.Decode(name, []byte(r.body(name))) // a text that is not YAML has no documents
		return len(documents) > 0 && slice.All(documents, func(object *yaml.Node) bool {
			metadata, spec := manifest.Get(object, "metadata"), manifest.Get(object, "spec")
			isObject := manifest.Text(object, "kind") != "" && metadata != nil
			return isObject && isSortedAndBare(object) && isSortedAndBare(metadata) && isSortedAndBare(spec)
		})
	})
}

func isSortedAndBare(node *yaml.Node) bool {
	previous := ""
	for key, value := range manifest.Fields(node) {
		if key.Value < previous || key.HeadComment+key.LineComment+value.LineComment != "" {
			return false
		}
		previous = key.Value
	}
	return true
}

func (r *repository) fingerprints(text string) []manifest.Fingerprint {
	return remembered(r.objects, text, func() []manifest.Fingerprint {
		objects, _ := manifest.Parse("", []byte(text)) // a text that is not YAML has no objects
		nodes := slice.Map(objects, func(object manifest.Object) *yaml.Node { return object.Node })
		return slice.Map(nodes, manifest.FingerprintOf)
	})
}
