package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/kube"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/rules/kubeadm"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "node-flag",
	Severity:    finding.Warning,
	Description: "A flag, feature gate, admission plugin or node label that stops the kubelet or the control plane",
	each:        nodeFlags,
})

// flagUse is an argument, with all the versions that get it. A class may give it to some of them only.
type flagUse struct {
	kubeadm.Arg
	flag     kube.Flag
	config   *kubeadm.Config
	versions kubeadm.Versions
}

func nodeFlags(t *project.Template) (found []*finding.Finding) {
	for _, use := range flagUses(t) {
		found = append(found, use.check(t)...)
		if uncovered := use.versions.Minors.Uncovered(); len(uncovered) > 0 {
			t.Skip(project.Skip{
				What: "the flags for Kubernetes " + uncovered.String(),
				Why:  "lint has the flags of " + kube.Covered().String() + ", and only some changes in other versions",
				Help: "compare them with that version's release notes",
			})
		}
	}
	return found
}

func (u *flagUse) check(t *project.Template) (found []*finding.Finding) {
	for _, fault := range u.flag.Check(u.versions.Minors) {
		switch {
		case fault.IsTooNew && u.versions.IsAssumed:
			t.Skip(project.Skip{
				What: strconv.Quote(fault.Word),
				Why: "only later versions of Kubernetes have such a flag or gate, " +
					"and the template may be meant for those",
				Help: "name the versions that you support under lint.kubernetes",
			})
		case !u.isRewritten(fault):
			found = append(found, u.report(fault))
		}
	}
	return found
}

// flagUses returns each argument once, although each run of a class has a copy of it.
func flagUses(t *project.Template) (uses []*flagUse) {
	type key struct {
		flag   kube.Flag
		object *project.Object
		path   string
	}
	keyOf := func(use *flagUse) key {
		written, flag := use.Name.Source(), use.flag
		flag.Value = placeholder.FillMasks(flag.Value, "?") // each run has its own unknowns
		return key{flag, written.Object, written.Path.Pointer()}
	}
	all := slices.Concat(slice.FlatMap(kubeadm.Configs(t), extraArgs), slice.FlatMap(kubeadm.Configs(t), gatesInFiles))
	for _, copies := range slice.GroupBy(all, keyOf) {
		for _, each := range copies {
			copies[0].versions = copies[0].versions.With(each.config.Versions)
		}
		uses = append(uses, copies[0])
	}
	return uses
}

func extraArgs(config *kubeadm.Config) (uses []*flagUse) {
	for _, args := range config.AllArgs() {
		for _, arg := range checkableArgs(config.Object.Template, args) {
			flag := kube.Flag{Program: args.Program, Name: arg.Name.Known(), Value: flagValue(arg.Value)}
			uses = append(uses, &flagUse{Arg: arg, flag: flag, config: config})
		}
	}
	return uses
}

const gatesField = "featureGates"

// gatesInFiles reads the gates of a KubeletConfiguration, or of kubeadm's patch for it, as if each were a flag.
func gatesInFiles(config *kubeadm.Config) (uses []*flagUse) {
	for _, file := range config.Files() {
		content := file.Get("content")
		if !strings.Contains(content.Text(), gatesField) {
			continue
		}
		for _, gate := range kubeletGates(file.Get("path").Text(), content.Known()) {
			flag := kube.Flag{Program: kube.Kubelet, Name: kube.FeatureGates, Value: gate}
			uses = append(uses, &flagUse{Arg: kubeadm.Arg{Name: content, Value: content}, flag: flag, config: config})
		}
	}
	return uses
}

// kubeletGates returns the gates that a file sets for the kubelet, as NAME=VALUE.
func kubeletGates(name, content string) (gates []string) {
	isPatch := strings.HasPrefix(path.Base(name), "kubeletconfiguration")
	for _, document := range yamlWithin(content) {
		if !isPatch && manifest.Text(document, "kind") != "KubeletConfiguration" {
			continue
		}
		for gate, value := range manifest.Fields(manifest.Get(document, gatesField)) {
			if value.Tag == "!!bool" { // a patch removes a gate with null
				gates = append(gates, gate.Value+"="+value.Value)
			}
		}
	}
	return gates
}

// checkableArgs leaves out the feature gates of a program that acts as an earlier version.
func checkableArgs(t *project.Template, args kubeadm.Args) []kubeadm.Arg {
	if !args.Has("emulated-version") {
		return args.List()
	}
	t.Skip(project.Skip{What: "the feature gates of " + string(args.Program), Why: "emulated-version changes them"})
	return slices.DeleteFunc(args.List(), func(arg kubeadm.Arg) bool { return arg.Name.Text() == kube.FeatureGates })
}

// flagValue also masks what a command on the machine fills in, such as $NODE_IP.
func flagValue(value kubeadm.Value) string {
	if !value.IsSet() || value.Node.Kind != yaml.ScalarNode { // the schema rule reports it
		return placeholder.Mask("?")
	}
	items := strings.Split(value.Known(), ",")
	for i, item := range items {
		if start := placeholderStart(item); start >= 0 {
			items[i] = item[:start] + placeholder.Mask(item[start:])
		}
	}
	return strings.Join(items, ",")
}

// placeholderStart returns the offset of the first $ or of another program's placeholder, or -1.
func placeholderStart(text string) int {
	beforeDollar, _, hasDollar := strings.Cut(text, "$")
	match := otherPlaceholder().FindStringIndex(text)
	switch {
	case match != nil:
		return min(match[0], len(beforeDollar))
	case hasDollar:
		return len(beforeDollar)
	}
	return -1
}

// isRewritten reports whether the machine edits the faulty text before kubeadm reads it.
func (u *flagUse) isRewritten(fault kube.Fault) bool {
	word := cmp.Or(fault.Word, u.flag.Value)
	return len(word) > 1 && u.config.Mentions("sed ", "kubeadm", word)
}

func (u *flagUse) report(fault kube.Fault) *finding.Finding {
	at := u.Value
	if fault.IsInName {
		at = u.Name
	}
	problem := finding.At(at.Pos(fault.Word), "%s", fault.Cause).Then("%s", fault.Next).Marking(fault.Word)
	if fault.IsByVersion {
		problem.Noting(finding.Pos{}, "%s", u.versions.Note())
	}
	if fault.IsFromNotes {
		problem.Noting(finding.Pos{}, "this version is taken from Kubernetes' release notes, and was not measured")
	}
	return problem
}
