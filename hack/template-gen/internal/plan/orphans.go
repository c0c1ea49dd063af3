package plan

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/unfilled"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Unclaimed returns the files that the entries of these targets could have produced from
// a directory that is gone, and that no entry produces or keeps. Those that no target
// reads either are orphans.
func (p *Plan) Unclaimed(targets []*Target) []string { return p.unclaimed(targets, p.isClaimed) }

func (p *Plan) unclaimed(targets []*Target, isClaimed func(file string) bool) []string {
	var unclaimed []string
	for _, entry := range entriesOf(targets) {
		if !p.isGlob(entry) || entry.Profile != "" || entry.To == "" {
			continue
		}
		for _, to := range formsOf(entry.To) {
			shape := outputShape(to)
			for _, file := range p.Tree.Glob(outputGlob(to)) {
				source := sourceOf(entry, shape, file)
				if source != "" && !isClaimed(file) && !p.isUnreadable(source) && p.looksGenerated(entry, file) {
					unclaimed = append(unclaimed, file)
				}
			}
		}
	}
	return slice.Unique(unclaimed)
}

// formsOf lists a `to` path, and the shorter ones that the default flavor may get.
func formsOf(to string) []string {
	return slice.Unique([]string{to, strings.ReplaceAll(to, "-{name}", ""), strings.ReplaceAll(to, "-{parent}", "")})
}

func (p *Plan) isClaimed(file string) bool {
	isOutput := p.byOutput[file] != nil || p.isInactiveOutput(file)
	return isOutput || file == p.Config.File || p.isKept(file) || p.Config.Names(file)
}

// isUnreadable reports whether a source that sourceOf returned exists but cannot be read, such as
// a broken link or a directory without permissions. That overlay is not gone.
func (p *Plan) isUnreadable(source string) bool {
	name := path.Base(source)
	return slices.ContainsFunc(p.Tree.Glob(path.Dir(source)), func(parent string) bool {
		siblings, _ := p.Tree.List(parent) // a file has none
		_, err := p.Tree.List(path.Join(parent, name))
		return err != nil && slices.Contains(siblings, name) && !p.Tree.IsFile(path.Join(parent, name))
	})
}

// looksGenerated reports whether a file has what every output of the entry has: its
// header, and then nothing but Kubernetes objects.
func (p *Plan) looksGenerated(entry *config.Entry, name string) bool {
	file, err := p.Tree.Read(name)
	if err != nil || file.Path != name { // no output is a symbolic link
		return false
	}
	body, hasHeader := bytes.CutPrefix(manifest.Clean(file.Data), []byte(entry.HeaderLines()))
	documents, _, err := unfilled.DecodeAroundGaps(name, body, body)
	if !hasHeader || err != nil {
		return false
	}
	// Other tools keep their settings in the project root, and some of those look like objects.
	isAmongSettings := path.Dir(name) == "." && strings.HasPrefix(entry.To, "{") && entry.Header == ""
	if len(documents) == 0 { // an empty build has no comments
		return len(body) == 0 && !isAmongSettings
	}
	return slice.All(documents, isObject) && (!isAmongSettings || slice.All(documents, hasKustomizeLayout))
}

func isObject(document *yaml.Node) bool {
	isKustomization := strings.HasPrefix(manifest.Text(document, "apiVersion"), "kustomize.config.k8s.io/")
	id := manifest.NewObject(document).ID
	return !isKustomization && id.Kind != "" && id.Name != ""
}

// hasKustomizeLayout reports whether an object and its metadata are written as every
// version of kustomize writes them: in block style, with sorted keys and no comments.
func hasKustomizeLayout(object *yaml.Node) bool {
	for _, fields := range []*yaml.Node{object, manifest.Get(object, "metadata")} {
		previous := ""
		for key, value := range manifest.Fields(fields) {
			hasComment := key.HeadComment+key.LineComment+value.LineComment != ""
			if fields.Style&yaml.FlowStyle != 0 || key.Value < previous || hasComment {
				return false
			}
			previous = key.Value
		}
	}
	return true
}

// MayHaveSiblingsIn reports whether the glob of the target's entry could match dir or a directory below it.
func (t *Target) MayHaveSiblingsIn(dir string) bool {
	pattern := strings.Split(t.Entry.Pattern(), "/")
	for i, element := range strings.Split(dir, "/") {
		if i < len(pattern) && pattern[i] == "**" {
			return true
		}
		if i == len(pattern) || !tree.Match(pattern[i], element) {
			return false
		}
	}
	return true
}
