package change

import (
	"context"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Readers knows what reads each file: the project's targets, and every other kustomization
// in the repository. An edit is proven only once all the readers of its files are.
type Readers struct {
	// Targets are those of every profile.
	Targets []*plan.Target
	// Overlays stand for the kustomizations that are no target. Each has its directory as
	// its Output, and Edited.Build takes it like any target.
	Overlays []*plan.Target

	runner         *pipeline.Runner
	inputs         map[*plan.Target][]string
	kustomizations map[*plan.Target]string // the file of each overlay
}

// Readers finds the kustomizations in the repository, and notes what each of them and each target reads.
func (p Project) Readers(ctx context.Context) (*Readers, error) {
	r := &Readers{Targets: p.Targets(), runner: p.Runner.ForReports(), kustomizations: map[*plan.Target]string{}}
	files, known := p.Runner.Plan.Tree, map[string]bool{}
	for _, target := range r.Targets {
		if len(target.Sources) == 1 {
			known[target.Sources[0]] = true
		}
	}
	for _, name := range kustomizationFiles(files) {
		dir, _ := files.Stat(path.Dir(name)) // Walk has seen both
		file, _ := files.Stat(name)
		if !known[dir.Path] {
			overlay := overlayAt(dir.Path, p.Runner.Plan.Config)
			known[dir.Path], r.kustomizations[overlay] = true, file.Path
			r.Overlays = append(r.Overlays, overlay)
		}
	}
	p.targets = r.All()
	var err error
	r.inputs, err = p.Inputs(ctx)
	return r, err
}

// kustomizationFiles also looks above the project root, up to the top of the repository.
func kustomizationFiles(files *tree.Tree) (names []string) {
	isOwn := func(dir string) bool { return path.Base(dir) != "vendor" && path.Base(dir) != "node_modules" }
	// A walk from above does not enter the directories that lead to the root.
	for dir := "."; ; dir = path.Join(dir, "..") {
		for name := range files.Walk(dir, isOwn) {
			if source.IsKustomizationName(path.Base(name)) {
				names = append(names, name)
			}
		}
		if len(dir) >= len(files.Top()) {
			return names
		}
	}
}

// overlayAt makes a target of a directory. Nothing says with which load restrictor its users build it, so it has none.
func overlayAt(dir string, cfg *config.Config) *plan.Target {
	entry := config.NewEntry()
	entry.From, entry.LoadRestrictor = dir, "none"
	entry.Remote, entry.Helm = cfg.Defaults.Remote, cfg.Defaults.Helm
	return &plan.Target{Output: dir, Sources: []string{dir}, Entry: &entry}
}

// All returns the Targets and the Overlays.
func (r *Readers) All() []*plan.Target { return slices.Concat(r.Targets, r.Overlays) }

// Inputs returns the files that a target or an overlay reads.
func (r *Readers) Inputs(reader *plan.Target) []string { return r.inputs[reader] }

// IsOverlay reports whether a reader is one of the Overlays.
func (r *Readers) IsOverlay(reader *plan.Target) bool { return r.kustomizations[reader] != "" }

// IsPart reports whether an overlay is a base or a component of another reader.
func (r *Readers) IsPart(overlay *plan.Target) bool {
	for reader, inputs := range r.inputs {
		if reader != overlay && slices.Contains(inputs, r.kustomizations[overlay]) {
			return true
		}
	}
	return false
}

// Of returns the targets and the overlays that read one of the files, or the output of another
// such reader. It maps each to the first such file that it reads.
func (r *Readers) Of(files []string) map[*plan.Target]string {
	changed, readers := slice.Set(files), map[*plan.Target]string{}
	for count := -1; count < len(readers); {
		count = len(readers)
		for _, reader := range r.All() {
			first := slice.Find(r.inputs[reader], func(name string) bool { return changed[name] })
			if first == "" || readers[reader] != "" {
				continue
			}
			readers[reader] = first
			if !reader.IsRun() { // a program's output is not regenerated
				changed[reader.Output] = true
			}
		}
	}
	return readers
}

// Provable returns those readers of the files on which an edit can be proven: the targets, and the overlays
// that build without the edit. Any other overlay gets a finding, unless it is built as a part of another.
func (r *Readers) Provable(ctx context.Context, files []string) (provable []*plan.Target, unproven []*finding.Finding) {
	readers := r.Of(files)
	for _, reader := range r.All() {
		if readers[reader] == "" {
			continue
		}
		switch problem := r.whyUnprovable(ctx, reader, readers[reader]); {
		case problem == nil:
			provable = append(provable, reader)
		case !r.IsPart(reader):
			unproven = append(unproven, problem)
		}
	}
	return provable, unproven
}

func (r *Readers) whyUnprovable(ctx context.Context, reader *plan.Target, edited string) *finding.Finding {
	if !r.IsOverlay(reader) {
		return nil
	}
	problem := finding.In(r.kustomizations[reader],
		"this overlay reads an edited file, but it does not build, so it was not checked").
		Noting(finding.Pos{File: edited}, "the edited file").
		Then("check by hand that it still does what it should, or delete it").AsWarning()
	if !source.IsBuildable(r.runner.Plan.Tree, reader.Output) {
		problem.Cause = "this component reads an edited file, but no overlay uses it, so it was not checked"
		return problem
	}
	result := r.runner.Result(ctx, reader)
	if !result.Failed() {
		return nil
	}
	return problem.Noting(result.Errors[0].Pos, "%s", result.Errors[0].Cause)
}

// Inputs returns the files that each target reads, without symbolic links. For a target that cannot
// be loaded, they are those that were read before it failed, and those that its kustomizations name.
func (p Project) Inputs(ctx context.Context) (map[*plan.Target][]string, error) {
	runner := p.Runner.ForReports()
	all, err := runner.Sources(ctx, p.Targets())
	inputs, files := map[*plan.Target][]string{}, runner.Files(ctx)
	for _, sources := range all {
		names := realPaths(files, sources.Reads.Files())
		if sources.Err != nil {
			names = withNamedFiles(files, names)
		}
		inputs[sources.Target] = names
	}
	return inputs, err
}

func realPaths(files *tree.Tree, names []string) (paths []string) {
	for _, name := range names {
		if entry, err := files.Stat(name); err == nil {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// commentOrWord cuts a kustomization into what may be paths, even if it is not YAML.
var commentOrWord = memo.Regexp(`#.*|[^\s,\[\]{}"'=]+`)

// withNamedFiles adds the files and the kustomizations that any word of a kustomization names, and so on.
func withNamedFiles(files *tree.Tree, names []string) []string {
	isKnown := func(name string) bool { return slices.Contains(names, name) }
	for i := 0; i < len(names); i++ {
		file, err := files.Read(names[i])
		if err != nil || !source.IsKustomizationName(path.Base(names[i])) {
			continue
		}
		for _, word := range commentOrWord().FindAllString(string(file.Data), -1) {
			name := tree.Join(path.Dir(names[i]), word)
			named := realPaths(files, append(source.KustomizationFiles(files, name), name))
			names = append(names, slice.Without(named, isKnown)...)
		}
	}
	return names
}
