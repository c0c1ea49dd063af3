package adopt

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/releaserule"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// readReleaseRule returns nil if the config needs no release section. It pairs the templates that only the rule builds.
func (f *pairing) readReleaseRule(ctx context.Context, before *configFile, request Request) *releaserule.Rule {
	if before.mentions("release") {
		return nil
	}
	rule := f.followReleaseRule(ctx, request)
	if rule == nil {
		return nil
	}
	if f.takeEditedCopies(rule.EditedCopies()) {
		rule = f.followReleaseRule(ctx, request) // the committed sources build now
	}
	built := rule.BuiltTemplates() // into a directory that may be named after the version
	for _, name := range slices.Sorted(maps.Keys(built)) {
		f.takeAbsent(built[name], path.Join("out/templates", name))
	}
	return rule
}

func (f *pairing) followReleaseRule(ctx context.Context, request Request) *releaserule.Rule {
	generated := map[string][]byte{}
	for _, p := range f.pairs {
		if p.file != "" && p.ignored && p.profile == "" {
			generated[p.output] = []byte(f.outputOf(p.output))
		}
	}
	return releaserule.Read(ctx, releaserule.Request{
		Repository: f.Repository, Rules: request.Rules, Options: request.Options,
		Generated: generated, OutputOf: f.outputOf,
	})
}

// outputOf returns what one of the new targets writes, or "".
func (f *pairing) outputOf(name string) string {
	if p := f.claimed[slot{"", name}]; slices.Contains(f.pairs, p) {
		return shell.Replace(f.built(p), p.replace)
	}
	return ""
}

// takeEditedCopies reports whether an overlay needs one of the copies, such as a patch with the image filled in.
// Its target is a plain copy, since release sets the image itself.
func (f *pairing) takeEditedCopies(sources map[string]string) (tookAny bool) {
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if f.isGeneratedSource(name) && !f.isClaimed(name) {
			f.take(f.inProfile(&pair{output: name, file: sources[name], style: style{ignored: true}}, ""))
			tookAny = true
		}
		f.editedElsewhere[sources[name]] = true
	}
	return tookAny
}

// releaseWarnings are those of the section. An existing config may also lack defaults that the components need.
func (d *draft) releaseWarnings(before *configFile) []*finding.Finding {
	needed := configedit.Permissions(d.release.Needs)
	if before.text == "" || len(needed) == 0 {
		return d.release.Warnings
	}
	return append(d.release.Warnings, finding.In(before.name, "the components are built with the config's defaults").
		Then("make sure that `defaults` has %s", configedit.Entry(needed)).AsWarning())
}
