package loop

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

func (l layer) addResources() error {
	for _, ref := range l.k.Refs {
		if ref.Role == source.Resource {
			if err := l.addResource(ref); err != nil {
				return err
			}
		}
	}
	return nil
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
		return inOrder(func() error { return l.mergeTables(base.tables) }, func() error { return l.addVars(base.vars...) })
	})
}

func (l layer) addComponents() error {
	for _, ref := range l.k.Refs {
		if ref.Role != source.Component {
			continue
		}
		step := &Step{Kind: Base, Kustomization: l.k, Field: "components", Pos: ref.Pos}
		if err := l.run(step, func() error {
			return inOrder(l.below(l.graph.Dir(l.k, ref.Value), ref.Value).build, l.checkDistinct, func() error {
				tables := l.tables // kustomize merges them anew, which can drop an entry
				l.tables = fields.None
				return l.mergeTables(tables)
			})
		}); err != nil {
			return err
		}
	}
	return nil
}
