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
	outputOf := func(name string) string {
		if p := f.claimed[slot{"", name}]; slices.Contains(f.pairs, p) {
			return shell.Replace(f.built(p), p.replace)
		}
		return ""
	}
	generated := map[string][]byte{}
	for _, p := range f.pairs {
		if p.file != "" && p.ignored && p.profile == "" {
			generated[p.output] = []byte(outputOf(p.output))
		}
	}
	rule := releaserule.Read(ctx, releaserule.Request{
		Repository: f.Repository, Rules: request.Rules, Options: request.Options,
		Generated: generated, OutputOf: outputOf,
	})
	if rule == nil {
		return nil
	}
	built := rule.BuiltTemplates() // into a directory that may be named after the version
	for _, name := range slices.Sorted(maps.Keys(built)) {
		f.takeAbsent(built[name], path.Join("out/templates", name))
	}
	return rule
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
