package plan

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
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
		without := func(suffix string) string { return strings.ReplaceAll(entry.To, suffix, "") } // for the default flavor
		for _, to := range slice.Unique([]string{entry.To, without("-{name}"), without("-{parent}")}) {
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

func (p *Plan) isClaimed(file string) bool {
	return p.byOutput[file] != nil || file == p.Config.File || p.isKept(file) || p.isInactiveOutput(file) || p.Config.Names(file)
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
	documents, err := manifest.Decode(name, body)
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
	return !isKustomization && manifest.Text(document, "kind") != "" && manifest.Text(document, "metadata", "name") != ""
}

// hasKustomizeLayout reports whether an object and its metadata are written as every
// version of kustomize writes them: in block style, with sorted keys and no comments.
func hasKustomizeLayout(object *yaml.Node) bool {
	for _, fields := range []*yaml.Node{object, manifest.Get(object, "metadata")} {
		previous := ""
		for key, value := range manifest.Fields(fields) {
			if fields.Style&yaml.FlowStyle != 0 || key.Value < previous || key.HeadComment+key.LineComment+value.LineComment != "" {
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

// outputGlob finds more than the outputs of to; outputShape then decides.
func outputGlob(to string) string {
	elements := strings.Split(to, "/")
	for i, element := range elements {
		if strings.Contains(element, "{path}") {
			elements[i] = "**/*"
		} else if tree.IsGlob(element) {
			elements[i] = "*"
		}
	}
	return strings.Join(elements, "/")
}

func outputShape(to string) *regexp.Regexp {
	groups := strings.NewReplacer(`\{name\}`, `(?P<name>[^/]+)`, `\{parent\}`, `(?P<parent>[^/]+)`, `\{path\}`, `(?P<path>.+)`)
	return regexp.MustCompile("^" + groups.Replace(regexp.QuoteMeta(strings.ToValidUTF8(to, "?"))) + "$")
}

// sourceOf returns the source from which the entry would build a file, or "" if there can be none.
// Where the file's path does not tell the directories above the source, they are the entry's glob.
func sourceOf(entry *config.Entry, shape *regexp.Regexp, file string) string {
	pattern, written := entry.Pattern(), path.Ext(entry.Pattern())
	extensions := slice.Filter([]string{".yaml", ".yml", written}, func(extension string) bool {
		return manifest.IsYAMLName(extension) && tree.Match(written, extension) && written != ".*" // v1.* is a directory
	})
	if len(entry.Concat) == 0 || len(extensions) == 0 {
		return sourceMatching(entry, pattern, "", shape, file)
	}
	sources := slice.Map(extensions, func(extension string) string {
		return sourceMatching(entry, withoutExtension(pattern), extension, shape, file)
	})
	return slices.Min(sources) // "" if exclude covers the source under any of them
}

// sourceMatching is sourceOf for a source whose path, without its extension, fits a pattern.
func sourceMatching(entry *config.Entry, pattern, extension string, shape *regexp.Regexp, file string) string {
	match := shape.FindStringSubmatch(file)
	if match == nil {
		return ""
	}
	if i := shape.SubexpIndex("path"); i >= 0 {
		source := path.Join(entry.GlobStart(), match[i])
		if !tree.Match(pattern, source) || entry.OutputOf(source) != file || isExcluded(entry, source+extension) {
			return ""
		}
		return source + extension
	}
	// A placeholder that the path leaves out stands for the default flavor.
	valueOf := func(placeholder string) string {
		if i := shape.SubexpIndex(placeholder); i >= 0 {
			return match[i]
		}
		return entry.DefaultFlavor
	}
	name, namePattern, parentDir := valueOf("name"), path.Base(pattern), path.Dir(pattern)
	if shape.SubexpIndex("name") < 0 && !tree.IsGlob(namePattern) {
		name = namePattern
	}
	if strings.Contains(entry.To, "{parent}") {
		if parentDir != "." && !strings.Contains(pattern, "**") && !tree.Match(path.Base(parentDir), valueOf("parent")) {
			return ""
		}
		parentDir = path.Join(path.Dir(parentDir), valueOf("parent"))
	}
	givesFile := tree.Match(namePattern, name) && entry.OutputFor(name, path.Base(parentDir)) == file
	if !givesFile || mayBeExcluded(entry, parentDir, name+extension) {
		return ""
	}
	return path.Join(path.Dir(pattern), name+extension)
}

// mayBeExcluded errs on the side of keeping a file: where wildcards hide the
// directory's path, an exclude that fits its name is enough.
func mayBeExcluded(entry *config.Entry, parentDir, name string) bool {
	if !tree.IsGlob(parentDir) && path.Base(entry.Pattern()) != "**" {
		return isExcluded(entry, path.Join(parentDir, name))
	}
	return slices.ContainsFunc(entry.Exclude, func(pattern string) bool { return tree.Match(path.Base(pattern), name) })
}
