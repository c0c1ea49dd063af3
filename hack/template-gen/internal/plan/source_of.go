package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file reads a `to` path backwards: from an output to the source that would give it.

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
	groups := strings.NewReplacer(
		`\{name\}`, `(?P<name>[^/]+)`,
		`\{parent\}`, `(?P<parent>[^/]+)`,
		`\{path\}`, `(?P<path>.+)`)
	return regexp.MustCompile("^" + groups.Replace(regexp.QuoteMeta(strings.ToValidUTF8(to, "?"))) + "$")
}

// sourceOf returns the source from which the entry would build a file, or "" if there can be none.
// Where the file's path does not tell the directories above the source, they are the entry's glob.
func sourceOf(entry *config.Entry, shape *regexp.Regexp, file string) string {
	pattern, written := entry.Pattern(), path.Ext(entry.Pattern())
	extensions := slice.Filter([]string{".yaml", ".yml", written}, func(extension string) bool {
		isOpen := written == ".*" // v1.* is a directory
		return manifest.IsYAMLName(extension) && tree.Match(written, extension) && !isOpen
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
		namesParent := parentDir != "." && !strings.Contains(pattern, "**")
		if namesParent && !tree.Match(path.Base(parentDir), valueOf("parent")) {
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
