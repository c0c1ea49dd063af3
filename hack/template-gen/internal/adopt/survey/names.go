package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file says what the names of files, directories and make targets mean by convention.

const (
	// FlavorStem starts the name of every template that clusterctl finds by flavor.
	FlavorStem = "cluster-template"
	// UsualDefault is the directory of the default flavor, and of the overlay that installs a controller.
	UsualDefault = "default"
	// ClusterAPI is the path of Cluster API's Go module.
	ClusterAPI = "sigs.k8s.io/cluster-api"
)

var (
	templateStems  = []string{FlavorStem, "clusterclass", "cluster-class"}
	componentsName = memo.Regexp(`^[\w.-]*components[\w.-]*\.ya?ml$`)
	// unfilledName is the name of a file from which a script makes a kustomization.
	unfilledName = memo.Regexp(`^kustomization[.-].*\b(tmpl|tpl|template|in|j2|envsubst)\b`)
	otherPurpose = memo.Regexp(
		`(^|[-_./])(staging|nightly|dev|local|tests?|e2e|clean|notes|verify|deploy|overrides|tilt|examples?)($|[-_./])`)
)

// Stem is a file's name without its directory and its ending.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// IsFlavorName reports whether a file or a directory is named as a cluster template.
func IsFlavorName(name string) bool { return strings.HasPrefix(path.Base(name), FlavorStem) }

// IsTemplateName reports whether a file or a directory is named as a cluster template or a ClusterClass.
func IsTemplateName(name string) bool { return templateStem(name) != "" }

func templateStem(name string) string {
	return slice.Find(templateStems, func(stem string) bool { return strings.HasPrefix(path.Base(name), stem) })
}

// WithGlobs lists files, with one glob for those that are all the templates of their kind in a directory.
func WithGlobs(names []string, files *tree.Tree) (patterns []string) {
	for _, name := range names {
		pattern := configedit.Literal(name)
		if stem := templateStem(name); stem != "" {
			glob := path.Join(configedit.Literal(path.Dir(name)), stem+"*"+path.Ext(name))
			if matches := files.Glob(glob); len(matches) > 1 && ContainsAll(names, matches) {
				pattern = glob
			}
		}
		if !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// ContainsAll reports whether each wanted name is among some names.
func ContainsAll(names, wanted []string) bool {
	return slice.All(wanted, func(name string) bool { return slices.Contains(names, name) })
}

// IsComponentsName reports whether a file is named as a provider's components.
func IsComponentsName(name string) bool { return componentsName().MatchString(path.Base(name)) }

// IsExample reports whether a path lies among the repository's examples.
func IsExample(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return slices.Contains([]string{"examples", "example", "samples", "sample"}, top)
}

// HasOtherPurpose reports whether a goal or a directory is named for something other than a release.
func HasOtherPurpose(name string) bool { return otherPurpose().MatchString(name) }

// IsOutputName reports whether a path can be written as an entry's to, where braces have no escape.
func IsOutputName(name string) bool {
	return !strings.Contains(name, "{") && output.CheckName(name) == nil
}
