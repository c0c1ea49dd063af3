package adopt

import (
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// prove adds the hand-written files to the new entries. It returns the plan of the
// resulting config, if each new entry gives exactly its pairs and leaves no orphan.
func prove(found *pairing, before *configFile, added *addition) (*plan.Plan, error) {
	replan := func() (*plan.Plan, error) {
		text, err := before.with(added)
		if err != nil {
			return nil, err
		}
		cfg, err := config.Parse(before.name, text)
		if err != nil {
			return nil, err
		}
		return plan.Partial(cfg, found.tree)
	}
	p, err := replan()
	if err != nil {
		return nil, err
	}
	kept := map[string]bool{}
	for i, e := range added.entries {
		own := slices.DeleteFunc(slices.Concat(p.Targets, p.Inactive), func(t *plan.Target) bool {
			return t.Entry != &p.Config.Targets[len(before.plan.Config.Targets)+i]
		})
		if len(own) != len(e.pairs) || slices.ContainsFunc(own, func(t *plan.Target) bool { return !e.has(t) }) {
			return nil, finding.In(e.pairs[0].output, "init cannot write a config entry that builds exactly this output").Then("write the config by hand")
		}
		e.keep = slices.DeleteFunc(slices.Concat(e.keep, p.Unclaimed(own)), func(name string) bool { return kept[name] })
		slices.Sort(e.keep)
		e.keep = slices.Compact(e.keep)
		for _, name := range e.keep {
			kept[name] = true
		}
	}
	var rest []string
	for _, name := range found.handWritten() {
		writesBeside := func(e *entry) bool { return e.from != "" && e.profile == "" && path.Dir(e.to) == path.Dir(name) }
		switch i := slices.IndexFunc(added.entries, writesBeside); {
		case kept[name]:
		case i >= 0:
			added.entries[i].keep = append(added.entries[i].keep, name)
		default:
			rest = append(rest, name)
		}
	}
	added.entries = append(added.entries, found.keepEntries(rest)...)
	return replan()
}
