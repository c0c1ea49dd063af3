package loop

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

func (l layer) addResources() error {
	refs := slices.Concat(l.k.RefsUnder("resources"), l.k.RefsUnder("bases"))
	return each(refs, func(_ int, ref source.Ref) error { return l.addResource(ref) })
}

// addResource adds the objects of a file, of a base, or of a plugin config that is written inline.
func (l layer) addResource(ref source.Ref) error {
	step := &Step{Kind: Resource, Kustomization: l.k, Field: ref.Field[0], Pos: ref.Pos}
	step.Source = l.graph.YAML(l.k, ref)
	if step.Source != nil {
		return l.run(step, func() error { return l.addFile(step, ref) })
	}
	step.Kind = Base
	return l.run(step, func() error {
		base, err := l.below(l.graph.Dir(l.k, ref.Value), ref.Value).buildAlone()
		if err != nil {
			return err
		}
		if l.graph.HasSchema() {
			l.reidentify()
		}
		if err := l.add(base.objects...); err != nil {
			return err
		}
		l.Log.add(base.Log)
		if err := l.mergeTables(base.tables); err != nil {
			return err
		}
		return l.addVars(base.vars...)
	})
}

func (l layer) addComponents() error {
	return each(l.k.RefsUnder("components"), func(_ int, ref source.Ref) error {
		step := &Step{Kind: Base, Kustomization: l.k, Field: "components", Pos: ref.Pos}
		return l.run(step, l.below(l.graph.Dir(l.k, ref.Value), ref.Value).build, l.checkDistinct, l.mergeTablesAgain)
	})
}

// mergeTablesAgain merges the tables into empty ones, as kustomize does after a component. That can drop an entry.
func (l layer) mergeTablesAgain() error {
	tables := l.tables
	l.tables = fields.None
	return l.mergeTables(tables)
}
