package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// Unclaimed returns the files that the entries of these targets would produce if
// a source directory of the right name existed, and that no entry produces or
// keeps. Those that no target reads either are orphans.
func (p *Plan) Unclaimed(targets []*Target) []string {
	var unclaimed []string
	for _, entry := range entriesOf(targets) {
		if !p.isGlob(entry) || entry.Profile != "" {
			continue
		}
		for _, to := range []string{entry.To, strings.ReplaceAll(entry.To, "-{name}", ""), strings.ReplaceAll(entry.To, "-{parent}", "")} {
			shape := outputShape(to)
			for _, file := range p.Tree.Glob(outputGlob(to)) {
				if p.byOutput[file] == nil && file != p.Config.File && !p.isKept(file) && !p.isInactiveOutput(file) && p.Tree.IsFile(file) && wouldProduce(entry, shape, file) {
					unclaimed = append(unclaimed, file)
				}
			}
		}
	}
	slices.Sort(unclaimed)
	return slices.Compact(unclaimed)
}

// outputGlob finds more than the outputs of to; outputShape then decides.
func outputGlob(to string) string {
	elements := strings.Split(to, "/")
	for i, element := range elements {
		if tree.IsGlob(element) {
			elements[i] = "*"
		}
	}
	return strings.Join(elements, "/")
}

func outputShape(to string) *regexp.Regexp {
	groups := strings.NewReplacer(`\{name\}`, `(?P<name>[^/]+)`, `\{parent\}`, `(?P<parent>[^/]+)`)
	return regexp.MustCompile("^" + groups.Replace(regexp.QuoteMeta(strings.ToValidUTF8(to, "?"))) + "$")
}

// wouldProduce reports whether some directory that the entry would match has this output.
func wouldProduce(entry *config.Entry, shape *regexp.Regexp, file string) bool {
	match := shape.FindStringSubmatch(file)
	if match == nil {
		return false
	}
	pattern := strings.Split(entry.From, "/")
	name, parentDir := entry.DefaultFlavor, path.Dir(entry.From)
	if i := shape.SubexpIndex("name"); i >= 0 {
		name = match[i]
	} else if last := pattern[len(pattern)-1]; !tree.IsGlob(last) {
		name = last
	}
	if i := shape.SubexpIndex("parent"); i >= 0 {
		if len(pattern) > 1 && !slices.Contains(pattern, "**") && !tree.Match(pattern[len(pattern)-2], match[i]) {
			return false
		}
		parentDir = path.Join(path.Dir(parentDir), match[i])
	} else if strings.Contains(entry.To, "{parent}") {
		if len(pattern) > 1 && !slices.Contains(pattern, "**") && !tree.Match(pattern[len(pattern)-2], entry.DefaultFlavor) {
			return false
		}
		parentDir = path.Join(path.Dir(parentDir), entry.DefaultFlavor)
	}
	return tree.Match(pattern[len(pattern)-1], name) &&
		entry.OutputFor(name, path.Base(parentDir)) == file &&
		!mayBeExcluded(entry, parentDir, name)
}

// mayBeExcluded errs on the side of keeping a file: where wildcards hide the
// directory's path, an exclude that fits its name is enough.
func mayBeExcluded(entry *config.Entry, parentDir, name string) bool {
	if !tree.IsGlob(parentDir) && path.Base(entry.From) != "**" {
		return isExcluded(entry, path.Join(parentDir, name))
	}
	return slices.ContainsFunc(entry.Exclude, func(pattern string) bool { return tree.Match(path.Base(pattern), name) })
}
