package pipeline

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/cache"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline/page"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// buildPage sets result.Built for a page. It reads its templates as any chained target does.
func (r *Runner) buildPage(ctx context.Context, job *job, files *tree.Tree, log *tree.Log, result *Result) error {
	if plain := r.withoutOutsideValues(); plain != r {
		made := plain.Result(ctx, job.target)
		if made.Failed() && r.HasOutsideValues() {
			if problem := needsValues(files, plain.Files(ctx), job.target); problem != nil {
				return problem
			}
		}
		result.Built, log.Accesses, result.Cached = made.Built, made.Reads, made.Cached
		result.Warnings, result.Untracked = made.Warnings, made.Untracked
		return finding.Join(made.Errors)
	}
	request, err := r.pageRequest(files, job.target)
	if err != nil {
		return err
	}
	written, err := r.writePage(files, request, result)
	if errors.Is(err, page.ErrNoFlavors) {
		return finding.At(job.target.Entry.Pos("describe"), "%v", err).
			Then("name the group of the templates that go through clusterctl")
	} else if err != nil {
		return err
	}
	result.Built = written.Text
	result.Warnings = slices.Concat(written.Warnings, r.unusedDescriptions(job.target, written.Unused))
	return nil
}

// needsValues finds a template of a page that builds only with the values from --set and --values.
func needsValues(with, without *tree.Tree, target *plan.Target) *finding.Finding {
	for _, described := range target.Described {
		_, errWith := with.Read(described.Output)
		_, errWithout := without.Read(described.Output)
		if errWith == nil && errWithout != nil {
			return finding.At(target.Entry.Pos("describe"),
				"%s needs values from --set or --values, and a page must not depend on those", described.Output).
				Then("add `values` to the template's entry, or exclude the template from the page")
		}
	}
	return nil
}

// writePage is page.New through the cache. The request is all that a page depends on, so it is the key.
func (r *Runner) writePage(files *tree.Tree, request page.Request, result *Result) (*page.Page, error) {
	encoded, _ := json.Marshal(request) // it has only texts and booleans
	key := fmt.Sprintf("page %x", sha256.Sum256(encoded))
	written := &page.Page{}
	if entry := r.options.Cache.Get(key, files); entry != nil {
		result.Cached = true
		return written, gob.NewDecoder(bytes.NewReader(entry.Data)).Decode(written)
	}
	written, err := page.New(request)
	var stored bytes.Buffer
	if err == nil && gob.NewEncoder(&stored).Encode(written) == nil {
		r.options.Cache.Put(key, &cache.Entry{Data: stored.Bytes()})
	}
	return written, err
}

// unusedDescriptions warns of descriptions for variables that the page does not have.
// It skips a map that several pages share, since another page may need the name.
func (r *Runner) unusedDescriptions(target *plan.Target, names []string) (warnings []*finding.Finding) {
	for _, name := range names {
		pos := target.Entry.Pos("descriptions", name)
		users := slice.Filter(r.Plan.Config.Targets, func(entry config.Entry) bool {
			return entry.IsPage() && entry.Pos("descriptions", name) == pos
		})
		if len(users) == 1 {
			unused := finding.At(pos, "no template of %s has the variable %s", target.Output, name)
			warnings = append(warnings, unused.Then("correct the name, or remove the description").AsWarning())
		}
	}
	return warnings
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
			err = source.Unreadable(target.Entry.Pos("describe"), described.Output, err)
			problems = append(problems, finding.All(err)...)
			continue
		}
		provider := r.Plan.ReleasedBy(described.Output)
		request.Templates = append(request.Templates, page.Template{
			Name: described.Output, Data: file.Data, Commented: r.commentedTexts(files, described, file.Data),
			Provider: provider, IsPublished: provider != "" || r.Plan.Config.Release == nil,
		})
	}
	return request, finding.Join(finding.Merge(problems))
}

// commentedTexts returns the texts whose top comment may describe a template, the likeliest first.
func (r *Runner) commentedTexts(files *tree.Tree, target *plan.Target, data []byte) (texts [][]byte) {
	if dir := target.Namesake(); dir != "" && !target.ReadsAsFile(dir) {
		for _, name := range source.KustomizationFiles(files, dir) {
			if file, err := files.Read(name); err == nil { // else the template itself has failed
				texts = append(texts, file.Data)
			}
		}
	}
	header := []byte(target.Entry.HeaderLines())
	texts = append(texts, bytes.TrimPrefix(manifest.Clean(data), header))
	hasSameEntry := func(other *plan.Target) bool { return other != target && other.Entry == target.Entry }
	if !slices.ContainsFunc(r.Plan.Targets, hasSameEntry) { // a header that several share is not about one flavor
		texts = append(texts, header)
	}
	return texts
}

// pageSources lists what a page reads, without building its templates.
func (r *Runner) pageSources(target *plan.Target) Sources {
	unbuilt := r.files.Fresh(func(output string) (*tree.File, error) { return tree.NewFile(output, nil), nil })
	files, log := unbuilt.Recording()
	_, err := r.pageRequest(files, target)
	return Sources{Target: target, Reads: log.Accesses, Err: reaching(target, err)}
}

// compareOutputs compares two versions of a target's output.
func compareOutputs(target *plan.Target, from, to []byte, options diff.Options) *diff.Result {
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
		return diff.Unexplained(target.Output, "its text differs under: %s", strings.Join(sections, ", "))
	case !bytes.Equal(from, to):
		return diff.Unexplained(target.Output, "its text differs")
	}
	return &diff.Result{}
}
