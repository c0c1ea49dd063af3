package rules

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/trace"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/project"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var _ = register(Rule{
	Name:        "list-replaced",
	Severity:    finding.Warning,
	Description: "A merge patch that drops commands, files, arguments or users",
	each:        replacedLists,
})

func replacedLists(t *project.Template) (found []*finding.Finding) {
	if len(t.Trace.Graphs) == 0 {
		return nil
	}
	for _, o := range t.Objects {
		manifest.Walk(o.Node, func(at manifest.Path, list *yaml.Node) {
			if manifest.IsList(list) && len(at) > 0 && manifest.AddsUp(at[len(at)-1]) {
				found = append(found, replacementsOf(o, at)...)
			}
		})
	}
	return found
}

// replacementsOf reports each write to a list that dropped some of its items.
func replacementsOf(o *project.Object, at manifest.Path) (found []*finding.Finding) {
	history, areArguments := o.History(at), manifest.HoldsArguments(at[len(at)-1])
	for i := 1; i < len(history); i++ {
		before, patch := history[i-1], history[i]
		lost := lostItems(before.Value, patch, at.In(o.Node), areArguments)
		if len(lost) > 0 && !swapsWhatReadsList(o, at, patch.Step, areArguments) {
			found = append(found, listReplaced(o, at, patch.Pos, lost).Noting(before.Pos, "the list was set here"))
		}
	}
	return found
}

// lostItems returns the items of before that a write dropped, and that the final list has not got back.
func lostItems(before *yaml.Node, write trace.Write, final *yaml.Node, areArguments bool) []*yaml.Node {
	isMerge := write.Step != nil && write.Step.Kind == loop.MergePatch
	if !isMerge || write.Value == nil || write.Source == nil || isOnPurpose(write) {
		return nil
	}
	kept := slices.Concat(manifest.Items(write.Value), final.Content)
	return slice.Filter(manifest.Items(before), func(old *yaml.Node) bool {
		if areArguments && old.Kind == yaml.ScalarNode && !isFlag(old.Value) {
			return false // a flag's value or a subcommand, which a patch swaps
		}
		return !slices.ContainsFunc(kept, func(item *yaml.Node) bool { return isEditOf(item, old, areArguments) })
	})
}

// swapsWhatReadsList reports whether a patch also changes the command that takes some
// arguments, or the format of a machine's config. The old items were for the old one.
func swapsWhatReadsList(o *project.Object, list manifest.Path, patch *loop.Step, areArguments bool) bool {
	reader := list[:len(list)-1].Key("command")
	if config := capi.KindOf(o.Manifest()).KubeadmPath(); config != nil && !areArguments {
		reader = config.Key("format")
	}
	return slices.ContainsFunc(o.History(reader), func(write trace.Write) bool {
		return write.Step == patch && !write.Restated
	})
}

// isOnPurpose looks for an empty list, or for a $patch directive in a list or in a map of the patch around it.
func isOnPurpose(write trace.Write) bool {
	if len(write.Source.Content) == 0 || slices.ContainsFunc(write.Source.Content, hasDirective) {
		return true
	}
	return write.Step.Source != nil && slices.ContainsFunc(write.Step.Source.Documents, func(patch *yaml.Node) bool {
		return isUnderDirective(write.Source, patch)
	})
}

// isUnderDirective reports whether a list, by its position, lies within a map of a patch that has a $patch directive.
func isUnderDirective(list, patch *yaml.Node) bool {
	for parent := range manifest.Nodes(patch) {
		if !hasDirective(parent) {
			continue
		}
		for node := range manifest.Nodes(parent) {
			if manifest.IsList(node) && node.Line == list.Line && node.Column == list.Column {
				return true
			}
		}
	}
	return false
}

func hasDirective(node *yaml.Node) bool { return manifest.Get(node, "$patch") != nil }

// isEditOf reports whether an item is the same as an old item, or is an edit of that item.
func isEditOf(item, old *yaml.Node, areArguments bool) bool {
	switch {
	case item.Kind != old.Kind:
		return false
	case old.Kind == yaml.SequenceNode: // a mount: its device, its path and its options
		same := func(i int) bool {
			return i < min(len(old.Content), len(item.Content)) && manifest.Equal(old.Content[i], item.Content[i])
		}
		return same(0) || same(1)
	case old.Kind == yaml.MappingNode:
		identifying := []string{"name", "path", "device", "mountPath"}
		return manifest.Equal(item, old) || slices.ContainsFunc(identifying, func(key string) bool {
			return manifest.Text(old, key) != "" && placeholder.Same(manifest.Text(old, key), manifest.Text(item, key))
		})
	case areArguments:
		return flagName(item.Value) == flagName(old.Value)
	}
	return isEditOfCommand(item.Value, old.Value)
}

// isEditOfCommand accepts a command that has become part of a longer one, one that
// has kept its program and most of its words, and a whole script in the place of another.
func isEditOfCommand(command, old string) bool {
	isScript := func(text string) bool { return strings.Contains(strings.TrimSpace(text), "\n") }
	if isScript(command) && isScript(old) || strings.Contains(" "+words(command)+" ", " "+words(old)+" ") {
		return true
	}
	now, before := strings.Fields(words(command)), strings.Fields(words(old))
	kept := slice.Count(before, func(word string) bool { return slices.Contains(now, word) })
	return 3*kept > 2*len(before) && now[0] == before[0]
}

func words(command string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(placeholder.Plain(command), ";", " ")), " ")
}

var flagPattern = memo.Regexp(`^(-|[\w.-]+=)`)

func isFlag(argument string) bool { return flagPattern().MatchString(argument) }

func flagName(argument string) string {
	name, _, _ := strings.Cut(strings.ReplaceAll(argument, " ", "="), "=")
	return name
}

func listReplaced(o *project.Object, at manifest.Path, patch finding.Pos, lost []*yaml.Node) *finding.Finding {
	names := slice.Map(lost, itemLabel)
	isSecret := func(item *yaml.Node) bool { return secret.At(at, o.Node).Hides(item) }
	if !o.Template.Project.Setup.ShowSecrets && slices.ContainsFunc(lost, isSecret) {
		names = []string{secret.Hidden}
	}
	return finding.At(patch, "the patch replaces all of %s, and so drops %s",
		project.FieldName(o.Manifest(), at), strings.Join(names, ", ")).
		Then("repeat what should stay, or append with a JSON patch").Marking(at[len(at)-1])
}

func itemLabel(item *yaml.Node) string {
	if item.Kind == yaml.SequenceNode && len(item.Content) > 0 {
		item = item.Content[0]
	}
	label := item.Value
	if _, name := manifest.ItemName(item); name != "" {
		label = name
	} else if item.Kind != yaml.ScalarNode {
		return "an item without a name"
	}
	return fmt.Sprintf("%q", project.Excerpt(label))
}
