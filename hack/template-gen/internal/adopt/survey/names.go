package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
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
func IsTemplateName(name string) bool {
	return slices.ContainsFunc(templateStems, func(start string) bool { return strings.HasPrefix(path.Base(name), start) })
}

// TemplateGlob returns the glob for a template and the others of its kind beside it, or "" for another file.
func TemplateGlob(name string) string {
	for _, start := range templateStems {
		if strings.HasPrefix(path.Base(name), start) {
			return path.Join(configedit.Literal(path.Dir(name)), start+"*"+path.Ext(name))
		}
	}
	return ""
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
