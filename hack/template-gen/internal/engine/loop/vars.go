package loop

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/refvar"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// variable is an entry of vars.
type variable struct {
	types.Var
	step *Step
}

// declareVars marks the object that each var reads from. The value is read at the end of the build.
func (l layer) declareVars() error {
	return each(l.k.Spec.Vars, func(i int, entry types.Var) error {
		step := l.entry(Vars, "vars", i)
		return l.run(step, func() error {
			entry.Defaulting()
			wanted := resid.NewResIdWithNamespace(entry.ObjRef.GVK(), entry.ObjRef.Name, entry.ObjRef.Namespace)
			matches := wanted.Equals
			if wanted.Namespace == "" {
				matches = wanted.GvknEquals
			}
			found := l.everHaving(matches)
			if len(found) > 1 {
				return fmt.Errorf("its objref matches %d objects", len(found))
			}
			for _, index := range found {
				marked, data := *l.objects[index], *l.objects[index].content
				data.resource = withNode(data.resource.DeepCopy(), data.Node()) // for a list of vars of its own
				data.resource.AppendRefVarName(entry)
				marked.content = &data
				l.objects[index] = &marked
			}
			return l.addVars(variable{entry, step})
		})
	})
}

func (s *state) addVars(added ...variable) error {
	return each(added, func(_ int, one variable) error {
		if i := slices.IndexFunc(s.vars, func(known variable) bool { return known.Name == one.Name }); i >= 0 {
			return fmt.Errorf("the var %s is declared twice, first at %s", one.Name, s.vars[i].step.Pos)
		}
		s.vars = append(s.vars, one)
		return nil
	})
}

// readVar adds the value of a var to values.
func (l layer) readVar(one variable, values map[string]any) (err error) {
	object := slice.Find(l.objects, func(object *Object) bool { return object.IsSourceOf(one.Name) })
	if object == nil {
		return fmt.Errorf("the build has no %s %q for its objref", one.ObjRef.Kind, one.ObjRef.Name)
	}
	values[one.Name], err = object.resource.GetFieldValue(one.FieldRef.FieldPath)
	if err != nil {
		return fmt.Errorf("%s %q has no field %s", one.ObjRef.Kind, one.ObjRef.Name, one.FieldRef.FieldPath)
	}
	return nil
}

// fillInVars replaces each $(NAME) in the fields that may hold one.
func (l layer) fillInVars() error {
	if len(l.vars) == 0 {
		return nil
	}
	values := map[string]any{}
	for _, one := range l.vars {
		if err := l.run(one.step, func() error { return l.readVar(one, values) }); err != nil {
			return err
		}
	}
	replacer := refvar.MakePrimitiveReplacer(map[string]int{}, values)
	filling := operation{writes: metadataAnd(l.tables.Vars), apply: func(object *resource.Resource) error {
		return each(l.tables.Vars, func(_ int, field types.FieldSpec) error {
			return object.ApplyFilter(refvar.Filter{MappingFunc: replacer, FieldSpec: field})
		})
	}}
	step := l.vars[0].step
	return l.run(step, func() error { return l.edit(l.all(), filling, Change{Step: step}) })
}
