package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

// deleted, as a new value, removes a field.
type deleted struct{}

// with returns a copy of a value that has a new value at a path.
func with(parent any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if items, isList := parent.([]any); isList {
		i, _ := strconv.Atoi(path[0])
		items = slices.Clone(items)
		if items[i] = with(items[i], path[1:], value); items[i] == (deleted{}) {
			return slices.Delete(items, i, i+1)
		}
		return items
	}
	fields := map[string]any{}
	if old, isMap := parent.(map[string]any); isMap {
		maps.Copy(fields, old)
	}
	if fields[path[0]] = with(fields[path[0]], path[1:], value); fields[path[0]] == (deleted{}) {
		delete(fields, path[0])
	}
	return fields
}

type place struct {
	path  []string
	value any
}

func placesIn(path []string, value any) (places []place) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if len(path) > 0 || key != "apiVersion" && key != "kind" {
				places = append(places, placesIn(append(slices.Clip(path), key), value[key])...)
			}
		}
	case []any:
		for i, item := range value {
			places = append(places, placesIn(append(slices.Clip(path), strconv.Itoa(i)), item)...)
		}
	}
	if len(path) > 0 {
		places = append(places, place{path, value})
	}
	return places
}

func decode(t *testing.T, text string) (value any) {
	testkit.Must(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func encode(t *testing.T, value any) string {
	text, err := yaml.Marshal(value)
	testkit.Must(t, err)
	return string(text)
}

// chosenEdit applies edits of the form "a.b.0 = YAML", or "a.b.0" to delete.
func chosenEdit(t *testing.T, name string, valid []byte, edits []string) *trial {
	object := decode(t, string(valid))
	for _, edit := range edits {
		var value any = deleted{}
		path, text, hasValue := strings.Cut(edit, " = ")
		if hasValue {
			value = decode(t, text)
		}
		object = with(object, strings.Split(path, "."), value)
	}
	return &trial{name: name, template: encode(t, object), object: object}
}

var oddValues = []any{
	nil, "", "x", "Not Valid!", "UPPER", "a_b", "1.2", "7", "50%", strings.Repeat("a", 70), strings.Repeat("a", 300),
	0, -1, 2, 1.5, 70000, true, false, []any{}, []any{"x"}, map[string]any{}, map[string]any{"x": "y"},
}

// randomEdit makes one edit. In the template, a variable then stands for one value that was not edited.
func randomEdit(t *testing.T, random *rand.Rand, valid []byte) *trial {
	object := decode(t, string(valid))
	places := placesIn(nil, object)
	at := places[random.IntN(len(places))]
	last, name := len(at.path)-1, strings.Join(at.path, ".")
	_, inList := strconv.Atoi(at.path[last])
	items, isList := at.value.([]any)
	switch choice := random.IntN(10); {
	case choice < 2:
		object, name = with(object, at.path, deleted{}), "delete "+name
	case choice < 3 && inList != nil:
		misspelt := append(slices.Clone(at.path[:last]), at.path[last]+"s")
		object, name = with(with(object, at.path, deleted{}), misspelt, at.value), "misspell "+name
	case choice < 7 && isList && len(items) > 0:
		object, name = with(object, at.path, append(slices.Clone(items), items[0])), "repeat the first of "+name
	default:
		value := oddValues[random.IntN(len(oddValues))]
		shown, err := json.Marshal(value)
		testkit.Must(t, err)
		object, name = with(object, at.path, value), fmt.Sprintf("%s = %.20s", name, shown)
	}

	places = slices.DeleteFunc(placesIn(nil, object), func(p place) bool {
		shared := min(len(p.path), len(at.path))
		return slices.Equal(p.path[:shared], at.path[:shared]) || !slices.ContainsFunc(places, func(old place) bool { return slices.Equal(old.path, p.path) })
	})
	if len(places) == 0 {
		return &trial{name: name, template: encode(t, object), object: object}
	}
	hidden := places[random.IntN(len(places))]
	variable := "${VALUE}"
	if text, isText := hidden.value.(string); isText && len(text) > 2 && random.IntN(2) == 0 {
		variable += text[len(text)/2:]
	}
	name += fmt.Sprintf(", with a variable for %s", strings.Join(hidden.path, "."))
	return &trial{name: name, template: encode(t, with(object, hidden.path, variable)), object: object}
}
