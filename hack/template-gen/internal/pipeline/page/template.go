package page

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// exampleCluster is the cluster's name in commands and pictures.
const exampleCluster = "my-cluster"

// defaultTitle is the heading of the flavor that needs no --flavor.
const defaultTitle = "default"

// template is a Template that has been read.
type template struct {
	Template
	title       string
	anchor      string // of its heading
	flavor      string // as --flavor takes it
	isFlavor    bool   // it has the name of one, or a Cluster; any other template has classes
	description string
	objects     []manifest.Object
	variables   []vars.Variable
	addons      []addon
	secrets     map[string]bool // the variables whose default is secret, in any template of the page
	warnings    []*finding.Finding
}

// readAll returns the templates to describe, in the order of the page.
func readAll(given []Template) ([]*template, error) {
	var all []*template
	var errs []error
	for _, each := range given {
		t, err := read(each)
		errs = append(errs, err)
		if t != nil {
			all = append(all, t)
		}
	}
	shareSecrets(all)
	for _, t := range all {
		t.addons = t.findAddons()
	}
	// The sort is stable, so of two flavors with one name, the group that is named first has the plain title.
	slices.SortStableFunc(all, func(a, b *template) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(stem(a.title), stem(b.title)))
	})
	tellApart(all)
	return all, errors.Join(errs...)
}

// read returns nil for a file that is not for `clusterctl generate`.
func read(given Template) (*template, error) {
	data := manifest.Clean(given.Data)
	flavor, hasFlavorName := capi.FlavorOf(given.Name)
	if !hasFlavorName && !bytes.Contains(data, []byte(capi.Group)) {
		return nil, nil
	}
	documents, _, err := unfilled.DecodeAroundGaps(given.Name, data, data)
	if err != nil {
		return nil, err
	}
	t := &template{Template: given, flavor: flavor, objects: manifest.Objects(documents)}
	t.isFlavor = hasFlavorName || slices.ContainsFunc(t.objects, capi.Cluster.Is)
	if !t.isFlavor && len(t.classes()) == 0 {
		return nil, nil
	}
	scanned, err := vars.Scan(given.Name, string(data))
	if err != nil {
		return nil, err
	}
	t.variables = scanned.Variables()
	vars.MarkSecrets(t.variables, string(data))

	t.title = cmp.Or(flavor, defaultTitle)
	if !hasFlavorName {
		t.title = path.Base(given.Name)
	}
	t.IsPublished = t.IsPublished && hasFlavorName && path.Ext(given.Name) == ".yaml"
	for _, text := range given.Commented {
		t.description = cmp.Or(t.description, descriptionIn(string(text)))
	}
	for _, document := range documents {
		if glued := manifest.GluedSeparator(given.Name, document); glued != nil {
			t.warnings = append(t.warnings, glued.AsWarning())
		}
	}
	return t, nil
}

// shareSecrets hides a default everywhere if one template has it in a Secret.
func shareSecrets(all []*template) {
	secrets := map[string]bool{}
	for _, t := range all {
		t.secrets = secrets
		for _, v := range t.variables {
			if v.IsSecret || secret.WithoutCredentials(v.Default) != v.Default {
				secrets[v.Name] = true
			}
		}
	}
}

func stem(title string) string { return strings.TrimSuffix(title, ".yaml") }

func (t *template) rank() int {
	switch {
	case !t.isFlavor:
		return 2
	case t.title != defaultTitle:
		return 1
	}
	return 0
}

// tellApart adds the directory to each title that is taken. --flavor can mean only the first of those.
func tellApart(all []*template) {
	first := map[string]*template{}
	for _, t := range all {
		other := first[t.title]
		if other == nil {
			first[t.title] = t
			continue
		}
		t.title += " (" + path.Dir(t.Name) + ")"
		t.IsPublished = t.IsPublished && (!other.IsPublished || other.Provider != t.Provider)
	}
}

// command is what a user runs to get the template's objects.
func (t *template) command() []string {
	generate := []string{"clusterctl", "generate", "cluster", exampleCluster}
	file := t.Name
	if file == "-" || strings.Contains(file, ":") { // clusterctl would take it for stdin or a URL
		file = "./" + file
	}
	switch {
	case !t.isFlavor:
		return []string{"clusterctl", "generate", "yaml", "--from", file}
	case !t.IsPublished:
		return append(generate, "--from", file)
	case t.Provider != "":
		generate = append(generate, "--infrastructure", t.Provider)
	}
	if t.flavor != "" {
		generate = append(generate, "--flavor", t.flavor)
	}
	return generate
}

func (t *template) classes() []manifest.Object { return slice.Filter(t.objects, capi.ClusterClass.Is) }

// find returns the index of an object, or -1.
func (t *template) find(kind, name string) int {
	return slices.IndexFunc(t.objects, func(o manifest.Object) bool {
		return o.ID.Kind == kind && placeholder.Same(o.ID.Name, name)
	})
}

func (t *template) uses(variable string) bool {
	return slices.ContainsFunc(t.variables, func(v vars.Variable) bool { return v.Name == variable })
}

// example is a name or an image as the page's command gives it:
// with the cluster's name, and with the defaults that may be shown.
func (t *template) example(text string) string {
	filled := placeholder.Variable.Replace(text, func(written string) string {
		use := placeholder.Uses(written)[0]
		switch {
		case use.Name == vars.ClusterName && (use.Operator == "" || use.GivesDefault()):
			return exampleCluster
		case vars.HeedsDefault(use) && !isEmpty(use.Default) && !t.secrets[use.Name]:
			return t.example(use.Default)
		}
		return placeholder.Plain(written)
	})
	return secret.WithoutCredentials(filled)
}

// isEmpty reports whether a default is the two quotes that make a variable optional.
func isEmpty(byDefault string) bool { return byDefault == "" || byDefault == `""` || byDefault == `''` }
