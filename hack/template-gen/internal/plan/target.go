package plan

import "github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"

// Target is one template and the sources that it is made from. Exactly one of
// IsKustomized, IsFile and IsRun is true.
type Target struct {
	Output  string
	Sources []string // one directory, several for concat, one file, or none for run
	Entry   *config.Entry
	RunFile string // the file in {out} that becomes the output; "" for what the program prints

	replaced *Target // the target without a profile that has the same output
}

// IsKustomized reports whether the sources are directories that kustomize builds.
func (t *Target) IsKustomized() bool { return !t.IsFile() && !t.IsRun() }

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
	}
	return t.Sources[0]
}

func (t *Target) inGroup(group string) bool {
	return group != "" && (t.Entry.Group == group || t.replaced != nil && t.replaced.inGroup(group))
}
