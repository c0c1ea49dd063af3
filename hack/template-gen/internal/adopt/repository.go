package adopt

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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

// matching returns the directories that an entry's from stands for.
func (r *repository) matching(from string) []string {
	if _, known := r.globs[from]; !known {
		r.globs[from] = slices.DeleteFunc(r.Tree.Glob(from), func(dir string) bool { return !source.IsBuildable(r.Tree, dir) })
	}
	return r.globs[from]
}

// body is a file's text below its header.
func (r *repository) body(name string) string {
	_, body := shell.SplitHeader(r.Text[name])
	return body
}

// looksBuilt reports whether a file has the form that every version of kustomize
// gives its output: objects with sorted keys, and no comments.
func (r *repository) looksBuilt(name string) bool {
	if _, known := r.builtForm[name]; known {
		return r.builtForm[name]
	}
	documents, _ := manifest.Decode(name, []byte(r.body(name))) // a text that is not YAML has no documents
	isBuilt := len(documents) > 0
	for _, document := range documents {
		for _, node := range []*yaml.Node{document, manifest.Get(document, "metadata"), manifest.Get(document, "spec")} {
			previous := ""
			for key, value := range manifest.Fields(node) {
				isBuilt = isBuilt && previous <= key.Value && key.HeadComment+key.LineComment+value.LineComment == ""
				previous = key.Value
			}
		}
		isBuilt = isBuilt && manifest.Text(document, "kind") != "" && manifest.Get(document, "metadata") != nil
	}
	r.builtForm[name] = isBuilt
	return isBuilt
}

func (r *repository) fingerprints(text string) []manifest.Fingerprint {
	if _, known := r.objects[text]; !known {
		objects, _ := manifest.Parse("", []byte(text)) // a text that is not YAML has no objects
		r.objects[text] = nil
		for _, object := range objects {
			r.objects[text] = append(r.objects[text], manifest.FingerprintOf(object.Node))
		}
	}
	return r.objects[text]
}
