package loop

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// addTables adds the built-in tables of fields, and those of `configurations` and `crds`.
func (l layer) addTables() error {
	configured, err := l.readTables("configurations", l.k.Spec.Configurations, fields.Parse)
	if err != nil {
		return err
	}
	err = l.run(l.step(Setting, "configurations"), func() error {
		all, err := l.joinTables(fields.BuiltIn(), configured)
		if err != nil {
			return err
		}
		return l.mergeTables(all)
	})
	if err != nil || len(l.k.Spec.Crds) == 0 {
		return err
	}
	marked, err := l.readTables("crds", l.k.Spec.Crds, fields.ParseCRDs)
	if err != nil {
		return err
	}
	return l.run(l.step(Setting, "crds"), func() error { return l.mergeTables(marked) })
}

type tablesParser func([]byte) (*fields.Tables, error)

func (l layer) readTables(field string, paths []string, parse tablesParser) (*fields.Tables, error) {
	type tablesKey struct {
		field string
		file  *source.YAML
	}
	all := fields.None
	err := each(paths, func(i int, path string) error {
		step := l.entry(Setting, field, i)
		return l.run(step, func() (err error) {
			step.Source, err = l.graph.OpenYAML(l.k, path)
			if err != nil {
				return err
			}
			read := func() (*fields.Tables, error) { return parse(step.Source.Data) }
			tables, err := cached(l.cache, tablesKey{field, step.Source}, read)
			if err == nil {
				all, err = l.joinTables(all, tables)
			}
			return err
		})
	})
	return all, err
}

func (l layer) mergeTables(added *fields.Tables) (err error) {
	l.tables, err = l.joinTables(l.tables, added)
	return err
}

func (l layer) joinTables(first, second *fields.Tables) (*fields.Tables, error) {
	builtIn := fields.BuiltIn()
	switch {
	case second == fields.None:
		return first, nil
	case second == builtIn && (first == fields.None || first == builtIn):
		return builtIn, nil
	}
	key := [2]*fields.Tables{first, second}
	return cached(l.cache, key, func() (*fields.Tables, error) { return first.With(second) })
}
