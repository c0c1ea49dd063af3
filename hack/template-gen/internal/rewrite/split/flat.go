package split

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
)

// PlanFlat makes the first template the base, and of each other one an overlay with a file for each
// object. It reports all that it cannot express, in every one of them.
func PlanFlat(ctx context.Context, inputs []Input, options Options) (*Result, error) {
	names, err := flavorNames(inputs, true)
	errs := []error{err}
	templates := make([]*Template, len(inputs))
	for i, input := range inputs {
		templates[i], err = ReadTemplate(input.File, input.Data)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	baseFiles, base, err := asBase(templates[0].Stream)
	if err != nil {
		return nil, err
	}

	result := &Result{}
	for i, t := range templates {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !options.HeadersInConfig {
			t.Header = "" // it stays in the sources, like any other comment
		}
		flavor := newFlavor(names[i], t)
		flavor.Files, flavor.Family = baseFiles, baseFlavor
		result.Flavors = append(result.Flavors, flavor)
		if i > 0 {
			pairing := patch.Match(base.Objects, patch.WithoutCommentsIn(t.Objects, base.Data))
			k := &kustomization{Resources: []string{"../" + baseFlavor}}
			k.comments = patch.MissingComments(t.LooseComments, base.Data)
			flavor.Parent, flavor.Added, flavor.Deleted = baseFlavor, len(pairing.Added), len(pairing.Removed)
			flavor.Changed, err = k.addFlat(base.Objects, pairing)
			flavor.Files = k.contents()
			if err != nil {
				errs = append(errs, err)
				continue
			}
		}
		files := result.Flavors[0].paths()
		maps.Copy(files, flavor.paths())
		checked := patch.Check(files, flavor.Dir, t.Objects)
		result.noteQuotes(t, checked)
		if checked.Err == nil {
			checked.Err = t.checkBlocks(checked.Built)
		}
		errs = append(errs, checked.Err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return result, nil
}

// asBase returns a kustomization of one template, which is copied as it is if
// kustomize builds it unchanged. It also returns the template as it is in that kustomization.
func asBase(stream *patch.Stream) (map[string][]byte, *patch.Stream, error) {
	files := holding(stream.Data)
	if patch.Check(files, ".", stream.Objects).Err == nil {
		return files, stream, nil
	}
	texts, err := asResources(stream.Objects)
	if err != nil {
		return nil, nil, err
	}
	data := append(patch.MissingComments(stream.LooseComments, texts...), patch.Join(texts...)...)
	rewritten, err := patch.Read(stream.File, data)
	return holding(data), rewritten, err
}

// holding returns the files of a kustomization of one resource.
func holding(data []byte) map[string][]byte {
	var k kustomization
	k.addResource(fileName{stem: TemplateStem}, data)
	return k.contents()
}

// addFlat writes a file for each object that differs from its base, and returns how many objects changed.
// Each patch is built on its own object first, so this works where the edits of a layer do not.
func (k *kustomization) addFlat(base []patch.Object, pairing patch.Pairing) (changed int, err error) {
	named := map[manifest.ID][]patch.Object{} // the objects that a target may match
	for _, object := range slices.Concat(base, pairing.Added) {
		named[kindAndName(object.ID)] = append(named[kindAndName(object.ID)], object)
	}
	var errs []error
	for _, object := range pairing.Added {
		text, err := patch.AsResource(object)
		k.addResource(fileName{stem: fileWords(object.ID)}, text)
		errs = append(errs, err)
	}
	for _, object := range pairing.Removed {
		k.addPatch(fileName{stem: "delete-" + fileWords(object.ID)}, patch.Deletion(object), nil)
	}
	for _, pair := range pairing.Kept {
		if patch.Same(pair.From.Node, pair.To.Node) {
			k.addComments(pair.To, patch.MissingComments(pair.To.Comments))
			continue
		}
		changed++
		errs = append(errs, k.addFlatPatch(pair, targetAmong(pair.From, named[kindAndName(pair.From.ID)])))
	}
	return changed, errors.Join(errs...)
}

func (k *kustomization) addFlatPatch(pair patch.Pair, selector *target) error {
	p, err := patch.Between(pair)
	if err != nil {
		return err
	}
	stem := "patch-" + fileWords(pair.From.ID)
	comments := patch.MissingComments(pair.To.Comments, p.Merge, p.JSON)
	if p.Merge != nil {
		k.addPatch(fileName{stem: stem}, append(comments, p.Merge...), nil)
		comments = nil
	}
	if p.JSON != nil {
		k.addPatch(fileName{stem, "-ops"}, append(comments, p.JSON...), selector)
	}
	return nil
}

// addComments puts the comments on an object that fit in no patch at the top of the kustomization.
func (k *kustomization) addComments(on patch.Object, comments []byte) {
	if comments != nil {
		k.comments = slices.Concat(k.comments, patch.Heading(on.ID.String()), comments)
	}
}

func kindAndName(id manifest.ID) manifest.ID { return manifest.ID{Kind: id.Kind, Name: id.Name} }

// targetAmong selects an object by its kind and name, and by more where its namesakes differ.
func targetAmong(object patch.Object, namesakes []patch.Object) *target {
	id, namespace := object.ID, patch.IdentityOf(object.Object).Namespace
	selected := &target{Kind: regexp.QuoteMeta(id.Kind), Name: regexp.QuoteMeta(id.Name)}
	for _, other := range namesakes {
		if other.APIVersion != object.APIVersion {
			selected.Group = regexp.QuoteMeta(id.Group)
			selected.Version = regexp.QuoteMeta(strings.TrimPrefix(object.APIVersion, id.Group+"/"))
		}
		if namespace != patch.IdentityOf(other.Object).Namespace {
			selected.Namespace = regexp.QuoteMeta(namespace)
		}
	}
	return selected
}
