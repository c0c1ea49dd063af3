package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/page"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// buildPage sets result.Built for a page. It reads its templates as any chained target does.
func (r *Runner) buildPage(ctx context.Context, job *job, files *tree.Tree, log *tree.Log, result *Result) error {
	if plain := r.withoutOutsideValues(); plain != r {
		made := plain.Result(ctx, job.target)
		result.Built, log.Accesses, result.Cached = made.Built, made.Reads, made.Cached
		result.Warnings, result.Untracked = made.Warnings, made.Untracked
		return finding.Join(made.Errors)
	}
	request, err := r.pageRequest(files, job.target)
	if err != nil {
		return err
	}
	key := pageKey(job.target, request)
	if entry := r.options.Cache.Get(key, files); entry != nil {
		result.Built, result.Warnings, result.Cached = entry.Data, entry.Warnings, true
		return nil
	}
	entry := job.target.Entry
	written, err := page.New(request)
	if errors.Is(err, page.ErrNoFlavors) {
		return finding.At(entry.Pos("describe"), "%v", err).Then("name the group of the templates that go through clusterctl")
	} else if err != nil {
		return err
	}
	result.Built, result.Warnings = written.Text, written.Warnings
	for _, name := range written.Unused {
		unused := finding.At(entry.Pos("descriptions", name), "no template of %s has the variable %s", job.target.Output, name)
		result.Warnings = append(result.Warnings, unused.Then("correct the name, or remove the description").AsWarning())
	}
	r.options.Cache.Put(key, &cache.Entry{Reads: log.Accesses, Data: result.Built, Warnings: result.Warnings})
	return nil
}

// newRunnerForPages returns a runner that does not know the values from --set and --values.
// A page is published, so it must not depend on them.
func (r *Runner) newRunnerForPages() *Runner {
	options := r.options
	isPlain := len(options.Values) == 0 && options.Placeholders
	if isPlain || !slices.ContainsFunc(r.Plan.Targets, func(t *plan.Target) bool { return t.Entry.UsesValues() }) {
		return r
	}
	options.Values, options.Placeholders, options.Progress = nil, true, nil
	return r.twin(options)
}

// pageRequest reads all that a page is made from. It goes on after an error, so that all reads are recorded.
func (r *Runner) pageRequest(files *tree.Tree, target *plan.Target) (page.Request, error) {
	request := page.Request{Descriptions: target.Entry.Descriptions}
	var problems []*finding.Finding
	for _, described := range target.Described {
		file, err := files.Read(described.Output)
		if err != nil {
			problems = append(problems, finding.All(source.Unreadable(target.Entry.Pos("describe"), described.Output, err))...)
			continue
		}
		provider := r.Plan.ReleasedBy(described.Output)
		request.Templates = append(request.Templates, page.Template{
			Name: described.Output, Data: file.Data, Commented: commentedTexts(files, described, file.Data),
			Provider: provider, IsPublished: provider != "" || r.Plan.Config.Release == nil,
		})
	}
	return request, finding.Join(finding.Merge(problems))
}

// commentedTexts returns the texts whose top comment may describe a template, the likeliest first.
func commentedTexts(files *tree.Tree, target *plan.Target, data []byte) (texts [][]byte) {
	if dir := target.Namesake(); dir != "" && !target.ReadsAsFile(dir) {
		for _, name := range source.KustomizationFiles(files, dir) {
			if file, err := files.Read(name); err == nil { // else the template itself has failed
				texts = append(texts, file.Data)
			}
		}
	}
	header := []byte(target.Entry.HeaderLines())
	texts = append(texts, bytes.TrimPrefix(manifest.Clean(data), header))
	if !tree.IsGlob(target.Entry.Pattern()) { // the header of a glob is not about one flavor
		texts = append(texts, header)
	}
	return texts
}

// pageKey is the cache key of a page. It has the positions too, since warnings name them.
func pageKey(target *plan.Target, request page.Request) string {
	var key strings.Builder
	fmt.Fprintf(&key, "page %q", target.Output)
	for _, name := range slices.Sorted(maps.Keys(request.Descriptions)) {
		fmt.Fprintf(&key, " %q %q %s", name, request.Descriptions[name], target.Entry.Pos("descriptions", name))
	}
	for i, t := range request.Templates {
		described := target.Described[i]
		fmt.Fprintf(&key, " %q %q %t", t.Name, t.Provider, t.IsPublished)
		fmt.Fprintf(&key, " %q %q %q", described.Namesake(), described.Entry.Pattern(), described.Entry.Header)
	}
	return key.String()
}

// pageSources lists what a page reads, without building its templates.
func (r *Runner) pageSources(target *plan.Target) Sources {
	unbuilt := r.files.Fresh(func(output string) (*tree.File, error) { return tree.NewFile(output, nil), nil })
	files, log := unbuilt.Recording()
	_, err := r.pageRequest(files, target)
	return Sources{Target: target, Reads: log.Accesses, Err: finding.Join(finding.Reaching(target.Output, finding.All(err)))}
}

// Difference compares two versions of a target's output.
func Difference(target *plan.Target, from, to []byte, options diff.Options) *diff.Result {
	if !target.IsPage() {
		return diff.Outputs(target.Output, from, to, options)
	}
	const mostNamed = 5
	sections := page.ChangedSections(from, to)
	if len(sections) > mostNamed {
		sections = append(sections[:mostNamed], fmt.Sprintf("and %d more", len(sections)-mostNamed))
	}
	switch {
	case len(sections) > 0:
		return &diff.Result{Opaque: finding.In(target.Output, "its text differs under: %s", strings.Join(sections, ", "))}
	case !bytes.Equal(from, to):
		return &diff.Result{Opaque: finding.In(target.Output, "its text differs")}
	}
	return &diff.Result{}
}
