package trace

import (
	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Selection is what the target of a patch or replacement, or an images entry, matched.
type Selection struct {
	loop.Selection

	// If it selected nothing, these are the objects and the images that there were to choose from.
	Candidates []Candidate
	Images     []string
}

// Matching returns the candidates that another patch target would have matched.
func (s Selection) Matching(target types.Selector) []Candidate {
	indexes, _ := loop.Select(s.Among, target) // a target that is not valid matches none
	return slice.Map(indexes, func(i int) Candidate { return s.Candidates[i] })
}

// Candidate is an object as it was in the middle of a build.
type Candidate struct {
	ID         manifest.ID
	APIVersion string
	Origin     finding.Pos
}

func (t *Template) addSelections(selections []loop.Selection) {
	for _, made := range selections {
		if made.Selected > 0 {
			made.Among = nil
		}
		selection := Selection{Selection: made}
		for _, object := range made.Among {
			now := manifest.NewObject(object.Node())
			selection.Candidates = append(selection.Candidates, Candidate{now.ID, now.APIVersion, object.Origin()})
			if made.Step.Kind == loop.Images && now.ID.Kind != "CustomResourceDefinition" {
				selection.Images = append(selection.Images, imagesIn(now.Node)...)
			}
		}
		selection.Images = slice.Unique(selection.Images)
		t.Selections = append(t.Selections, selection)
	}
}

func imagesIn(object *yaml.Node) (images []string) {
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if image := manifest.Text(node, "image"); image != "" && !secret.Covers(object, at.Key("image")) {
			images = append(images, image)
		}
	})
	return images
}

// FollowUpstream makes the template look through generated files. For a write that read a value
// from such a file, upstream returns the history of the value there. For other writes it returns nil.
func (t *Template) FollowUpstream(upstream func(Write) []Write) {
	t.upstream = upstream
	for _, selection := range t.Selections {
		for i, candidate := range selection.Candidates {
			read := Write{Pos: candidate.Origin, Value: manifest.Map()}
			selection.Candidates[i].Origin = t.followed([]Write{read})[0].Pos
		}
	}
}
