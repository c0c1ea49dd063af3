package addon

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// patchDocuments returns each patch, in the order in which they apply. A file that
// cannot be read has none, and is left to the build to explain.
func patchDocuments(patches []File) []patch.Object {
	var documents []patch.Object
	for _, file := range patches {
		objects, _ := manifest.Parse(file.Origin, file.Data)
		for _, object := range objects {
			if object.ID.Name != "" {
				documents = append(documents, patch.Object{Object: object, File: file.Origin})
			}
		}
	}
	return documents
}

func byIdentity(objects []manifest.Object) map[patch.Identity]*yaml.Node {
	nodes := map[patch.Identity]*yaml.Node{}
	for _, object := range objects {
		nodes[patch.IdentityOf(object)] = object.Node
	}
	return nodes
}

// homelessPatches fails for every patch whose object the new base lacks. A build
// stops at the first, and cannot know what the object looked like before.
func homelessPatches(documents []patch.Object, oldBase []manifest.Object, newBase []patch.Object) error {
	old, now := byIdentity(oldBase), byIdentity(patch.Manifests(newBase))
	var problems []*finding.Finding
	for _, document := range documents {
		id := patch.IdentityOf(document.Object)
		if now[id] != nil {
			continue
		}
		problem := finding.At(document.Pos(), "the patch wants %s, which the new base does not have", document.ID)
		switch heir, found := successor(document.Object, old, newBase); {
		case !found:
			problem = problem.Then("upstream seems to have dropped it: remove the patch, and upgrade again")
		case heir.ID == document.ID:
			problem = finding.At(document.Pos(), "the patch wants %s as %s, which the new base does not have", document.ID, document.APIVersion).
				Noting(heir.Pos(), "likely now: %s", heir.APIVersion).Then("change the patch's apiVersion, and upgrade again")
		default:
			problem = problem.Noting(heir.Pos(), "likely now: %s", heir.ID).Then("give the patch the new name, and upgrade again")
		}
		problems = append(problems, problem)
	}
	return finding.Join(problems)
}

// successor guesses what an object has become: of those that are new
// and share its kind or its name, the one with most of its content.
func successor(gone manifest.Object, old map[patch.Identity]*yaml.Node, newBase []patch.Object) (heir patch.Object, found bool) {
	wanted, was := gone.ID, old[patch.IdentityOf(gone)]
	oldValues := leaves(was)
	var best []int
	for _, object := range newBase {
		isNew := old[patch.IdentityOf(object.Object)] == nil
		sameKind, sameName := object.ID.Kind == wanted.Kind, object.ID.Name == wanted.Name
		// If the old base lacked it too, the patch has a slip in it, and any object may be meant.
		if !sameKind && !sameName || !isNew && was != nil {
			continue
		}
		shared := 0
		for leaf := range leaves(object.Node) {
			if oldValues[leaf] {
				shared++
			}
		}
		score := []int{rank(sameKind), rank(sameName), shared, -finding.Distance(wanted.Name, object.ID.Name)}
		if !found || slices.Compare(score, best) > 0 {
			heir, best, found = object, score, true
		}
	}
	return heir, found
}

// lineage returns the old objects by their identity, and those of a patched kind
// that were renamed by their new identity too.
func lineage(oldBase []manifest.Object, newBase, documents []patch.Object) map[patch.Identity]*yaml.Node {
	old, now := byIdentity(oldBase), byIdentity(patch.Manifests(newBase))
	continued := maps.Clone(old)
	for _, object := range oldBase {
		if now[patch.IdentityOf(object)] != nil || !slices.ContainsFunc(documents, func(d patch.Object) bool { return d.ID.Kind == object.ID.Kind }) {
			continue
		}
		if heir, found := successor(object, old, newBase); found && continued[patch.IdentityOf(heir.Object)] == nil {
			continued[patch.IdentityOf(heir.Object)] = object.Node
		}
	}
	return continued
}

func rank(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func leaves(object *yaml.Node) map[[2]string]bool {
	found := map[[2]string]bool{}
	manifest.Walk(object, func(at manifest.Path, node *yaml.Node) {
		if node != nil && node.Kind == yaml.ScalarNode {
			found[[2]string{at.String(), node.Value}] = true
		}
	})
	return found
}
