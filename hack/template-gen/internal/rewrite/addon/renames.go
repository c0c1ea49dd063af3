package addon

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// patchDocuments returns each patch, in the order in which they apply. It skips
// a file that cannot be parsed, since the build reports that.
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

// byID holds a version of each object.
type byID map[patch.Identity]*yaml.Node

func byIdentity(objects []manifest.Object) byID {
	nodes := byID{}
	for _, object := range objects {
		nodes[patch.IdentityOf(object)] = object.Node
	}
	return nodes
}

func matchBases(oldBase []manifest.Object, newBase []patch.Object) patch.Pairing {
	old := slice.Map(oldBase, func(object manifest.Object) patch.Object { return patch.Object{Object: object} })
	return patch.Match(old, newBase)
}

// unmatchedPatches reports every patch whose object is not in the new base, with the
// object's likely new name. A build would stop at the first, and knows nothing of the old base.
func unmatchedPatches(documents []patch.Object, oldBase []manifest.Object, newBase []patch.Object) error {
	old, now, pairing := byIdentity(oldBase), byIdentity(patch.Manifests(newBase)), matchBases(oldBase, newBase)
	var problems []*finding.Finding
	for _, document := range documents {
		id, wanted, candidates := patch.IdentityOf(document.Object), document.Object, pairing
		if now[id] != nil {
			continue
		}
		if old[id] != nil {
			wanted.Node = old[id]
		} else { // the patch has a typo, so it may mean any object
			candidates = patch.Pairing{Added: newBase}
		}
		problem := finding.At(document.Pos(), "the patch is for %s, which is not in the new base", document.ID)
		switch renamed, found := candidates.Successor(wanted); {
		case !found:
			problem.Then("upstream seems to have removed the object: remove the patch, and upgrade again")
		case renamed.ID == document.ID:
			problem = finding.At(document.Pos(), "the patch is for %s as %s, which is not in the new base",
				document.ID, document.APIVersion).
				Noting(renamed.Pos(), "it is now %s", renamed.APIVersion).
				Then("change the patch's apiVersion, and upgrade again")
		default:
			problem.Noting(renamed.Pos(), "it is probably now %s", renamed.ID).
				Then("put the new name in the patch, and upgrade again")
		}
		problems = append(problems, problem)
	}
	return finding.Join(problems)
}

// oldVersions maps the identity of each object in the new base to its version in the
// old base. It guesses renames only for the kinds that are patched.
func oldVersions(oldBase []manifest.Object, newBase, documents []patch.Object) byID {
	pairing := matchBases(oldBase, newBase)
	versions := byID{}
	for _, pair := range pairing.Kept {
		versions[patch.IdentityOf(pair.To.Object)] = pair.From.Node
	}
	for _, removed := range pairing.Removed {
		if !slices.ContainsFunc(documents, func(d patch.Object) bool { return d.ID.Kind == removed.ID.Kind }) {
			continue
		}
		renamed, found := pairing.Successor(removed.Object)
		if found && versions[patch.IdentityOf(renamed.Object)] == nil {
			versions[patch.IdentityOf(renamed.Object)] = removed.Node
		}
	}
	return versions
}
