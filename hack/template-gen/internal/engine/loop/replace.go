package loop

import (
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/utils"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func (l layer) applyReplacements() error {
	err := each(l.k.Spec.Replacements, func(i int, entry types.ReplacementField) error {
		step := l.entry(Replacement, "replacements", i)
		return l.run(step, func() error {
			var own types.ReplacementField // the filter fills in defaults, and the kustomization is shared
			if err := k8syaml.Unmarshal(asConfig(entry), &own); err != nil {
				return err
			}
			return l.replaceAll(step, own)
		})
	})
	if err != nil || len(l.k.Spec.Replacements) == 0 {
		return err
	}
	whole := l.step(Replacement, "replacements")
	return l.runPlugin(whole, "ReplacementTransformer", func() error { return nil }) // the entries are applied already
}

// replaceAll applies one entry, which is a replacement or names a file of them.
func (l layer) replaceAll(step *Step, entry types.ReplacementField) (err error) {
	if entry.Path == "" {
		return l.replace(Change{Step: step, Written: step.Config}, step.Pos, entry.Replacement)
	}
	if entry.Source != nil || len(entry.Targets) > 0 {
		return errors.New("it has both a path and a source or targets")
	}
	step.Source, err = l.graph.OpenYAML(l.k, entry.Path)
	if err != nil {
		return err
	}
	all, err := decodeReplacements(step.Source.Data)
	if err != nil {
		return err
	}
	var written []*yaml.Node // none if a later document, which kustomize does not read, is malformed
	if documents := step.Source.Documents; step.Source.IsList() {
		written = manifest.Expand(documents[0]).Content
	} else if len(documents) > 0 {
		written = append(written, manifest.Expand(documents[0]))
	}
	return each(all, func(i int, one types.Replacement) error {
		if i >= len(written) {
			return l.replace(Change{Step: step, Written: step.Config}, step.Pos, one)
		}
		return l.replace(Change{Step: step, Written: written[i]}, manifest.PosOf(step.Source.File, written[i]), one)
	})
}

// decodeReplacements reads the first document of a file, which is one replacement or a list.
func decodeReplacements(text []byte) (all []types.Replacement, err error) {
	var first any
	if err := k8syaml.Unmarshal(text, &first); err != nil {
		return nil, err
	}
	switch first.(type) {
	case nil:
		return nil, errors.New("the first document of its file is empty")
	case []any:
		err = k8syaml.Unmarshal(text, &all)
	default:
		all = make([]types.Replacement, 1)
		err = k8syaml.Unmarshal(text, &all[0])
	}
	return all, err
}

// replace applies one replacement, which is written at pos.
func (l layer) replace(change Change, pos finding.Pos, one types.Replacement) error {
	writes := l.noteTargets(change, pos.File, one.Targets)
	if err := l.findSource(&change, one, writes); err != nil {
		return &Failure{Pos: pos, Err: err}
	}
	drafts, nodes := make([]*resource.Resource, len(l.objects)), make([]*kyaml.RNode, len(l.objects))
	for i, object := range l.objects {
		nodes[i] = kyaml.NewRNode(object.Node())
		if paths := writes[object]; paths != nil {
			if !l.keepsLayout && copiesIntoText(change.Copied, object, paths) {
				return errNeedsLayout
			}
			drafts[i] = object.draft(treeOf(paths))
			nodes[i] = &drafts[i].RNode
		}
	}
	if _, err := (replacement.Filter{Replacements: []types.Replacement{one}}).Filter(nodes); err != nil {
		return &Failure{Pos: pos, Err: err}
	}
	for i, draft := range slices.Backward(drafts) {
		if draft != nil {
			l.put(i, l.settle(l.objects[i].content, draft, operation{}), change)
		}
	}
	return nil
}

// copiesIntoText reports whether a map or a list is copied into the YAML within a string.
func copiesIntoText(value *yaml.Node, target *Object, paths [][]string) bool {
	if value == nil || len(value.Content) == 0 {
		return false
	}
	for _, path := range paths {
		for end := 1; end < len(path); end++ {
			field, _ := kyaml.NewRNode(target.Node()).Pipe(kyaml.Lookup(path[:end]...))
			if !field.IsNil() && field.YNode().Kind == yaml.ScalarNode {
				return true
			}
		}
	}
	return false
}

func splitFieldPath(path string) []string {
	return utils.SmarterPathSplitter(cmp.Or(path, types.DefaultReplacementFieldPath), ".")
}

func fieldPathsOf(target *types.TargetSelector) [][]string {
	if len(target.FieldPaths) == 0 {
		return [][]string{splitFieldPath(types.DefaultReplacementFieldPath)}
	}
	return slice.Map(target.FieldPaths, func(path string) []string { return utils.SmarterPathSplitter(path, ".") })
}

func treeOf(all [][]string) paths {
	tree := paths{}
	for _, path := range all {
		tree = tree.with(path)
	}
	return tree
}

// noteTargets records what each target selects, and returns the paths that may be written in each object.
func (l layer) noteTargets(change Change, file string, targets []*types.TargetSelector) map[*Object][][]string {
	writes := map[*Object][][]string{}
	written := manifest.Items(manifest.Get(change.Written, "targets"))
	for i, target := range targets {
		if target == nil || target.Select == nil {
			continue // the filter fails on it
		}
		pattern, err := types.NewTargetSelectorRegex(target)
		if err != nil {
			continue
		}
		fieldPaths := fieldPathsOf(target)
		selected := 0
		for _, object := range l.objects {
			// An earlier target may have changed an object's name or labels, so that this one selects it.
			isNamed := object.everHad(pattern.Selects)
			if isNamed || writes[object] != nil {
				writes[object] = append(writes[object], fieldPaths...)
			}
			if isNamed && object.passes(target) && !pattern.RejectsAny(object.IDs()) {
				selected++
			}
		}
		pos := change.Step.Pos
		if i < len(written) {
			pos = manifest.PosOf(file, written[i])
		}
		l.noteSelection(change.Step, pos, *target.Select, selected)
	}
	return writes
}

// passes reports whether the object's labels and annotations are those that a target asks for.
func (c *content) passes(target *types.TargetSelector) bool {
	matches := func(selector *types.Selector) bool {
		matches, _ := c.matchesMetadata(selector) // the filter fails on a bad selector
		return matches
	}
	return matches(target.Select) && !slices.ContainsFunc(target.Reject, func(reject *types.Selector) bool {
		return reject.LabelSelector+reject.AnnotationSelector != "" && matches(reject)
	})
}

func (l layer) applyReplacementPlugin(config pluginConfig) error {
	config.step.Kind = Replacement
	var plugin builtins.ReplacementTransformerPlugin
	if err := l.configure(&plugin, config.text); err != nil {
		return err
	}
	written := manifest.Items(manifest.Get(config.step.Config, "replacements"))
	return each(plugin.ReplacementList, func(i int, entry types.ReplacementField) error {
		step := *config.step
		if i < len(written) {
			step.Config, step.Pos.Line = written[i], written[i].Line
		}
		return l.run(&step, func() error { return l.replaceAll(&step, entry) })
	})
}
