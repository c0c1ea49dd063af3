package split

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

const kustomizationFile = "kustomization.yaml"

type kustomization struct {
	Resources []string     `yaml:"resources"`
	Patches   []patchEntry `yaml:"patches,omitempty"`
}

type patchEntry struct {
	Path   string  `yaml:"path"`
	Target *target `yaml:"target,omitempty"`
}

// target selects the object of a JSON patch. Each field is a regular expression.
type target struct {
	Group     string `yaml:"group,omitempty"`
	Version   string `yaml:"version,omitempty"`
	Kind      string `yaml:"kind"`
	Name      string `yaml:"name"`
	Namespace string `yaml:"namespace,omitempty"`
}

func (k kustomization) text() []byte {
	text, _ := manifest.Encode(k) // strings always encode, and the result is built before it is used
	return text
}

// overlay collects the files of a flavor's directory.
type overlay struct {
	*Flavor
	named    map[manifest.ID][]patch.Object // the objects that a target may match, by kind and name
	numbers  map[string]int                 // how many files have each name so far
	spec     kustomization
	comments []byte // those that fit in no patch go to the top of the kustomization
}

// derive fills in the files that turn the base into a template.
func (f *Flavor) derive(base, template *patch.Stream) error {
	pairing := patch.Match(base.Objects, patch.WithoutCommentsIn(template.Objects, base.Data))
	f.Files, f.Added, f.Deleted = map[string][]byte{kustomizationFile: nil}, len(pairing.Added), len(pairing.Removed)
	o := overlay{
		Flavor: f, named: map[manifest.ID][]patch.Object{}, numbers: map[string]int{},
		spec: kustomization{Resources: []string{"../" + baseFlavor}}, comments: patch.MissingComments(template.LooseComments, base.Data),
	}
	for _, object := range slices.Concat(base.Objects, pairing.Added) {
		o.named[kindAndName(object.ID)] = append(o.named[kindAndName(object.ID)], object)
	}
	var errs []error
	for _, object := range pairing.Added {
		text, err := patch.AsResource(object)
		o.spec.Resources, errs = append(o.spec.Resources, o.add("", object.ID, "", text)), append(errs, err)
	}
	for _, object := range pairing.Removed {
		o.spec.Patches = append(o.spec.Patches, patchEntry{Path: o.add("delete-", object.ID, "", patch.Deletion(object))})
	}
	for _, pair := range pairing.Kept {
		errs = append(errs, o.change(pair))
	}
	f.Files[kustomizationFile] = append(o.comments, o.spec.text()...)
	return errors.Join(errs...)
}

func (o *overlay) change(pair patch.Pair) error {
	if patch.Same(pair.From.Node, pair.To.Node) {
		if comments := patch.MissingComments(pair.To.Comments); comments != nil {
			o.comments = append(append(o.comments, patch.Heading(pair.To.ID.String())...), comments...)
		}
		return nil
	}
	p, err := patch.Between(pair)
	if err != nil {
		return err
	}
	o.Changed++
	comments := patch.MissingComments(pair.To.Comments, p.Merge, p.JSON)
	if p.Merge != nil {
		o.spec.Patches = append(o.spec.Patches, patchEntry{Path: o.add("patch-", pair.From.ID, "", append(comments, p.Merge...))})
		comments = nil
	}
	if p.JSON != nil {
		name := o.add("patch-", pair.From.ID, "-ops", append(comments, p.JSON...))
		o.spec.Patches = append(o.spec.Patches, patchEntry{Path: name, Target: o.targetOf(pair.From)})
	}
	return nil
}

func kindAndName(id manifest.ID) manifest.ID { return manifest.ID{Kind: id.Kind, Name: id.Name} }

// targetOf selects an object by its kind and name, and by more where those are shared.
func (o *overlay) targetOf(object patch.Object) *target {
	id := object.ID
	selected := &target{Kind: regexp.QuoteMeta(id.Kind), Name: regexp.QuoteMeta(id.Name)}
	for _, other := range o.named[kindAndName(id)] {
		if other.APIVersion != object.APIVersion {
			selected.Group, selected.Version = regexp.QuoteMeta(id.Group), regexp.QuoteMeta(strings.TrimPrefix(object.APIVersion, id.Group+"/"))
		}
		if own := patch.IdentityOf(object.Object).Namespace; own != patch.IdentityOf(other.Object).Namespace {
			selected.Namespace = regexp.QuoteMeta(own)
		}
	}
	return selected
}

var notInFileNames = regexp.MustCompile(`[^a-z0-9]+`)

// add stores a file that is named for its object, and returns the name.
func (o *overlay) add(prefix string, id manifest.ID, suffix string, data []byte) string {
	const longest = 60
	words := notInFileNames.ReplaceAllString(strings.ToLower(placeholder.Variable.Fill(id.Kind+"-"+id.Name, "-")), "-")
	words = strings.Trim(words[:min(len(words), longest)], "-")
	if words == "" {
		words = "object"
	}
	for {
		name := prefix + words + suffix + ".yaml"
		if o.numbers[name]++; o.numbers[name] > 1 {
			name = prefix + words + "-" + strconv.Itoa(o.numbers[name]) + suffix + ".yaml"
		}
		if _, taken := o.Files[name]; !taken {
			o.Files[name] = data
			return name
		}
	}
}
