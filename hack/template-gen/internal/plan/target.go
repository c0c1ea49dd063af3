package plan

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
)

// Target is one template and the sources that it is made from.
type Target struct {
	Output  string   // the template's name; unless HasOutput, that is its source
	Sources []string // one directory, one file, several of either for concat, or none for run
	Joined  []string // those sources of concat that are files
	Entry   *config.Entry
	RunFile string // the file in {out} that becomes the output; "" for what the program prints

	Described []*Target // the templates of a page, which has no Sources

	replaced *Target // the target without a profile that has the same output
}

// HasOutput reports whether the target writes a file. A hand-written template and an overlay without `to` do not.
func (t *Target) HasOutput() bool { return t.Entry.To != "" }

// IsBuildOnly reports whether the target is an overlay that is built and checked, and never written.
func (t *Target) IsBuildOnly() bool { return !t.HasOutput() && !t.IsKept() }

// IsKustomized reports whether any source is a directory, which kustomize builds.
func (t *Target) IsKustomized() bool { return !t.IsFile() && len(t.Sources) > len(t.Joined) }

// ReadsAsFile reports whether one of the sources is a file, which kustomize does not see.
func (t *Target) ReadsAsFile(source string) bool {
	return t.IsFile() || slices.Contains(t.Joined, source)
}

// IsFile reports whether the source is one file, which kustomize does not see.
func (t *Target) IsFile() bool { return t.Entry.File != "" || t.IsKept() }

// IsRun reports whether the source is a program.
func (t *Target) IsRun() bool { return len(t.Entry.Run) > 0 }

// IsKept reports whether the target is a hand-written file of a keep-only entry.
// Such a file is its own source: it is never written, and it has no Producer.
func (t *Target) IsKept() bool { return t.Entry.IsKeepOnly() }

// describe names the target's source in a message.
func (t *Target) describe() string {
	switch {
	case t.RunFile != "":
		return config.OutDir + "/" + t.RunFile
	case t.IsRun():
		return "the program " + t.Entry.Run[0]
	case t.IsPage():
		return "the page about " + t.Entry.Describe[0]
	}
	return t.Namesake()
}

// Namesake is the source that gives the output its name. A program and a page have none.
func (t *Target) Namesake() string {
	if len(t.Sources) == 0 {
		return ""
	}
	return t.Sources[max(0, slices.Index(t.Entry.Concat, t.Entry.Pattern()))]
}

// hasPath reports whether a name is the target's output or one of its sources.
func (t *Target) hasPath(name string) bool {
	return t.Output == name || slices.Contains(t.Sources, name)
}

func (t *Target) inGroup(group string) bool {
	return group != "" && (t.Entry.Group == group || t.replaced != nil && t.replaced.inGroup(group))
}
