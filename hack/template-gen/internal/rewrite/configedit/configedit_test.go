package configedit

import (
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestApply(t *testing.T) {
	const added = "{from: k/a, to: t/a.yaml}"
	adopt := Edit{Targets: []Entry{{Text("from", "k/a"), Text("to", "t/a.yaml")}}, Unkeep: []string{"t/a.yaml"}}
	release := Edit{Release: []string{"# why", "metadata: m.yaml"}}
	for name, c := range map[string]struct {
		edit          Edit
		before, after string
	}{
		"a name":     {adopt, "targets:\n- keep: [t/a.yaml, t/b.yaml] # mine\n", "targets:\n- keep: [t/b.yaml] # mine\n- " + added + "\n"},
		"a glob":     {adopt, "targets:\n- keep:\n  - t/*\n", "targets:\n- keep:\n  - t/b.yaml\n- " + added + "\n"},
		"the last":   {adopt, "targets:\n  # mine\n  - keep: [./t/a.yaml]\n", "targets:\n  - " + added + "\n# mine\n"},
		"beside to":  {adopt, "targets:\n- {file: x, to: y, keep: [t/a.yaml]}\n", "targets:\n- {file: x, to: y}\n- " + added + "\n"},
		"an anchor":  {adopt, "targets: &all\n  - keep: [t/b.yaml]\n", "targets: &all\n  - keep: [t/b.yaml]\n  - " + added + "\n"},
		"an end":     {adopt, "targets:\n- keep: [t/b.yaml]\n...\n", "targets:\n- keep: [t/b.yaml]\n- " + added + "\n...\n"},
		"kept lines": {adopt, "targets:\n- file: x\n  to: y\n  header: |+\n    # a\n\n\nversion: 1\n", "targets:\n- file: x\n  to: y\n  header: |+\n    # a\n\n\n- " + added + "\nversion: 1\n"},
		"defaults": {
			Edit{Targets: []Entry{{Text("group", "g"), Text("from", "k/a")}}}, "defaults: {group: g, to: x, order: source}\ntargets: []\n",
			"defaults: {group: g, to: x, order: source}\ntargets:\n- {from: k/a, to: \"\", order: kustomize}\n",
		},
		"schemas":            {Edit{Schemas: []string{"{module: m, path: p}"}}, "schemas:\n  - a\n", "schemas:\n  - a\n  - {module: m, path: p}\n"},
		"release":            {release, "version: 1\r\n...\r\n", "version: 1\r\nrelease:\r\n  # why\r\n  metadata: m.yaml\r\n...\r\n"},
		"release after |+":   {release, "defaults:\n  header: |+\n    # a\n\n", "defaults:\n  header: |+\n    # a\n\nrelease:\n  # why\n  metadata: m.yaml\n"},
		"release, in braces": {release, "{version: 1}\n", "{version: 1, release: {metadata: m.yaml}}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			files := tree.InMemory(map[string][]byte{config.FileName: []byte(c.before), "t/a.yaml": {}, "t/b.yaml": {}, "x": {}})
			cfg, err := config.Load(files, config.FileName)
			testkit.Must(t, err)
			p, err := plan.Partial(cfg, files)
			testkit.Must(t, err)
			got, err := c.edit.Apply(p)
			testkit.Must(t, err)
			if string(got) != c.after {
				t.Errorf("got\n%q, want\n%q", got, c.after)
			}
		})
	}
}
