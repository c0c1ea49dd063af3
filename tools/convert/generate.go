package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"

	"sigs.k8s.io/yaml"
)

// printObjects makes objects from Cluster API's Go types, so that no field is forgotten.
// The first of each kind has every field. The others leave some out, or make them empty.
func printObjects(count int) error {
	for n := range count {
		for i, k := range kinds {
			g := generator{rand.New(rand.NewPCG(uint64(n), uint64(i))), n == 0, map[reflect.Type]int{}}
			spec, _ := k.old.FieldByName("Spec")
			text, err := yaml.Marshal(map[string]any{
				"apiVersion": k.group + "/v1beta1", "kind": k.old.Name(),
				"metadata": map[string]any{"name": fmt.Sprint("object-", n)}, "spec": g.value(spec.Type),
			})
			if err != nil {
				return err
			}
			fmt.Printf("---\n%s", text)
		}
	}
	return nil
}

type generator struct {
	*rand.Rand
	complete bool
	inside   map[reflect.Type]int // a variable's schema holds schemas
}

func (g generator) oneIn(n int) bool { return !g.complete && g.IntN(n) == 0 }

func (g generator) pick(values ...any) any { return values[g.IntN(len(values))] }

func (g generator) word() string { return fmt.Sprint("w", g.IntN(1_000_000)) }

func (g generator) value(t reflect.Type) any {
	switch t.Name() {
	case "Duration":
		return g.pick("0s", "45s", "20m", "1h30m", "1500ms", "999999h")
	case "Time":
		return "2030-01-02T03:04:05Z"
	case "IntOrString":
		return g.pick(0, 2, "40%")
	case "Quantity":
		return "1Mi"
	case "BootstrapTokenString":
		return "abcdef.0123456789abcdef"
	case "JSON":
		return g.pick("", false, 0, g.word(), []any{}, map[string]any{"empty": map[string]any{}, "text": ""})
	}
	switch t.Kind() {
	case reflect.Pointer:
		return g.value(t.Elem())
	case reflect.Struct:
		return g.fields(t)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "Ynl0ZXM="
		}
		return []any{g.value(t.Elem()), g.value(t.Elem())}[g.size():]
	case reflect.Map:
		entries := map[string]any{}
		for range 2 - g.size() {
			entries[g.word()] = g.value(t.Elem())
		}
		return entries
	case reflect.Bool:
		return !g.oneIn(2)
	case reflect.String:
		if g.oneIn(8) {
			return ""
		}
		return g.word()
	}
	if g.oneIn(3) {
		return 0
	}
	return 1 + g.IntN(1000)
}

// size is how many of two entries to leave out.
func (g generator) size() int {
	if g.oneIn(6) {
		return 2
	}
	return g.IntN(2)
}

func (g generator) fields(t reflect.Type) map[string]any {
	fields := map[string]any{}
	if g.inside[t] > 1 {
		return map[string]any{"type": "string"}
	}
	sparse := g.oneIn(8)
	g.inside[t]++
	defer func() { g.inside[t]-- }()
	for field := range t.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "":
			maps.Copy(fields, g.fields(field.Type))
		case name == "apiVersion":
			fields[name] = g.word() + ".example.test/v1"
		case name == "name":
			fields[name] = g.word() // Cluster API finds variables and patches by name
		case name == "extraEnvs": // Cluster API keeps an empty one, which its own v1beta2 CRD refuses
			if !sparse {
				fields[name] = []any{g.value(field.Type.Elem())}
			}
		case !strings.Contains(options, "omitempty") || !sparse && !g.oneIn(3):
			fields[name] = g.value(field.Type)
		}
	}
	return fields
}
