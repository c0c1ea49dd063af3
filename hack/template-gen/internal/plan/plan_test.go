package plan

import (
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/test/testkit"
)

// planOf plans entries over some overlays, and further files that each hold one object.
func planOf(t *testing.T, entries, profile string, objects ...string) (*Plan, error) {
	t.Helper()
	files := map[string][]byte{"f/k3s/part/kustomization.yaml": []byte("kind: Component")}
	for _, dir := range []string{"f/k3s/default", "f/k3s/ha", "f/kubeadm/default", "g/default/one"} {
		files[dir+"/kustomization.yaml"] = []byte("resources: []")
	}
	for _, name := range objects {
		files[name] = []byte("{kind: A, metadata: {name: a}}")
	}
	cfg, err := config.Parse(config.FileName, []byte("targets: ["+entries+"]"))
	testkit.Must(t, err)
	testkit.Must(t, cfg.UseProfile(profile))
	return New(cfg, tree.InMemory(files))
}

func pairs(targets []*Target) string {
	var words []string
	for _, target := range targets {
		words = append(words, target.Output+"<"+strings.Join(target.Sources, "+")+target.RunFile)
	}
	return strings.Join(words, " ")
}

func TestEntriesGiveTargets(t *testing.T) {
	for entries, want := range map[string]string{
		`{from: f/k3s/*, to: "t-{name}"}`:                                     "t<f/k3s/default t-ha<f/k3s/ha",
		`{from: f/k3s/*, to: "t-{name}", defaultFlavor: ha}`:                  "t-default<f/k3s/default t<f/k3s/ha",
		`{from: "f/**", to: "t-{parent}-{name}", exclude: [ha]}`:              "t-k3s<f/k3s/default t-kubeadm<f/kubeadm/default",
		`{from: f/*/default, to: "t-{parent}", defaultFlavor: kubeadm}`:       "t-k3s<f/k3s/default t<f/kubeadm/default",
		`{from: f/k3s/*, to: "t-{parent}-{name}", defaultFlavor: k3s}`:        "t-k3s-default<f/k3s/default t-k3s-ha<f/k3s/ha",
		`{from: g/*/one, to: "t-{parent}"}`:                                   "t-default<g/default/one",
		`{concat: [f/k3s/ha, g/default/one], to: "{name}"}`:                   "ha<f/k3s/ha+g/default/one",
		`{file: t, to: "{name}-copy"}, {from: f/k3s/ha, to: t}`:               "t-copy<t t<f/k3s/ha",
		`{run: [p, "{out}"], outputs: [default.yaml, d/b.x], to: "t-{name}"}`: "t<default.yaml t-b<d/b.x",
		`{keep: ["hand/*", hand/a]}, {from: f/k3s/ha, to: hand/b}`:            "hand/a<hand/a hand/b<f/k3s/ha",
		`{keep: ["hand/*"]}, {from: f/k3s/ha, to: hand/b, profile: ci}`:       "hand/a<hand/a",

		`{from: f/*/default, to: "{name}"}`:                  "both have the output default",
		`{from: f/k3s/ha, to: t}, {from: f/k3s/ha, to: t/u}`: "lies within the output t",
		`{from: f/k3s/ha, to: T}, {from: f/k3s/ha, to: t}`:   "differ only in case",
		`{from: f/k3s/ha, to: hand/A, keep: ["hand/*"]}`:     "differ only in case",
		`{from: f/k3s/ha, to: Template-gen.yaml}`:            "differ only in case",
		`{file: hand/a, to: hand/A}`:                         "differ only in case",
		`{from: f/k3s/ha, to: ../t}`:                         "outside the project root",
		`{from: "none/*", to: t}`:                            "matches no directory",
		`{file: none, to: t}`:                                "none does not exist",
		`{from: f/k3s/ha, to: t, profile: ci}`:               "every entry has a profile",
	} {
		p, err := planOf(t, entries, "", "hand/a", "hand/b")
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got the error %q, want %q", entries, err, want)
		} else if err == nil && pairs(p.Targets) != want {
			t.Errorf("%s: got %q, want %q", entries, pairs(p.Targets), want)
		}
	}
}

func TestSelectorsUnderAProfile(t *testing.T) {
	p, err := planOf(t, `{group: main, from: f/k3s/*, to: "{name}"}, {profile: ci, from: g/default/one, to: ha}, {profile: other, from: none, to: ha}`, "ci")
	testkit.Must(t, err)
	for selector, want := range map[string]string{
		"main": "default<f/k3s/default ha<g/default/one", "ha": "ha<g/default/one", "f/k3s/default": "default<f/k3s/default", "f/k3s/ha": "",
	} {
		targets, err := p.Select([]Selector{{Text: selector, Path: selector}})
		if got := pairs(targets); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %q and the error %v, want %q", selector, got, err, want)
		}
	}
}

func TestUnclaimedFilesFitTheEntry(t *testing.T) {
	for entries, want := range map[string]string{
		`{from: f/k3s/*, to: "o/t-{name}"}`:                                              "o/t-gone o/t-k3s",
		`{from: f/k3s/*, to: "o/t-{name}", exclude: [gone], keep: [o/t-k*]}`:             "",
		`{from: f/k3s/h*, to: "o/t-{name}"}`:                                             "",
		`{from: f/k3s/ha, to: "o/t-{name}"}`:                                             "",
		`{from: f/k3s/*, to: "o/t-{name}", header: "# generated"}`:                       "",
		`{from: f/*/ha, to: "o/t-{parent}"}`:                                             "o/t-gone",
		`{from: f/*/ha, to: "o/t-{parent}", defaultFlavor: kubeadm}`:                     "o/t o/t-gone",
		`{from: f/k3s/*, to: "o/t-{name}"}, {from: f/k3s/ha, to: o/t-gone, profile: ci}`: "o/t-k3s",
	} {
		p, err := planOf(t, entries, "", "o/t", "o/t-gone", "o/t-k3s", "o/other")
		testkit.Must(t, err)
		if got := strings.Join(p.Unclaimed(p.Targets), " "); got != want {
			t.Errorf("%s: got %q, want %q", entries, got, want)
		}
	}
}
