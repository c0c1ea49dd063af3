package trace

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Blame is the history of an object, or of one field of it.
type Blame struct {
	Object  *Object
	Path    manifest.Path // empty for the object as a whole
	History []Write

	// TextLines is set for a question about one line of a text, such as a script. It
	// has the index of that line within the value of each write.
	TextLines []int
}

// Blame answers a question about the objects that KIND[/NAME] names, and the
// field that a dotted path names within them. Either may be empty for all.
func (t *Template) Blame(object, field string) ([]Blame, error) {
	var blames []Blame
	var missing error
	for _, o := range t.Objects {
		if object != "" && !isNamed(o.ID, object) {
			continue
		}
		blame, err := o.resolve(field)
		if err != nil {
			missing = err
			continue
		}
		blames = append(blames, blame)
	}
	switch {
	case len(blames) > 0 || object == "":
		return blames, nil
	case missing != nil:
		return nil, missing
	}
	return nil, t.noSuchObject(object)
}

// isNamed reports whether KIND[/NAME] names an object.
func isNamed(id manifest.ID, object string) bool {
	kind, name, hasName := strings.Cut(object, "/")
	return strings.EqualFold(kind, id.Kind) && (!hasName || name == id.Name)
}

func (t *Template) noSuchObject(object string) error {
	for _, applied := range slices.Concat(t.patched...) {
		id := manifest.NewObject(applied.Object.Node()).ID
		if manifest.Text(applied.Written, "$patch") == "delete" && isNamed(id, object) {
			return finding.New("the template has no %s, because a patch deletes %s", object, id).
				Noting(applied.Object.Origin(), "it is defined here").
				Noting(manifest.PosOf(applied.Step.Source.File, applied.Written), "this patch deletes it")
		}
	}
	known := slice.Map(t.Objects, func(o *Object) string {
		if strings.Contains(object, "/") {
			return o.ID.Kind + "/" + o.ID.Name
		}
		return o.ID.Kind
	})
	return finding.New("the template has no %s", object).
		Then("the nearest is %s. In a shell, put a name with ${…} in single quotes", finding.Nearest(object, known))
}

var bracketedItem = memo.Regexp(`\[(?:\w+=)?"?([^\]"]*)"?\]`)

// resolve reads a.b.0.c, a.b[0].c or a.b[name=x].c. A key may hold dots itself,
// and a list item may go by its name, as in the report of diff.
func (o *Object) resolve(field string) (Blame, error) {
	var path manifest.Path
	at, rest := o.record(), strings.TrimPrefix(bracketedItem().ReplaceAllString(field, ".$1"), ".")
	for rest != "" {
		choices := at.choices()
		taken := ""
		for label := range choices {
			if (rest == label || strings.HasPrefix(rest, label+".")) && len(label) > len(taken) {
				taken = label
			}
		}
		if taken == "" {
			return Blame{}, o.noSuchField(field, at, path, rest)
		}
		path, at = path.Key(choices[taken].element), choices[taken].value
		rest = strings.TrimPrefix(rest[len(taken):], ".")
	}
	return Blame{Object: o, Path: path, History: o.template.followed(at.history)}, nil
}

// noSuchField is the error for a field that can be followed only as far as parent, which lies at path.
func (o *Object) noSuchField(field string, parent *value, path manifest.Path, rest string) error {
	next, _, _ := strings.Cut(rest, ".")
	if _, err := strconv.Atoi(next); err == nil && len(parent.children().removedItems) > 0 {
		return finding.New("%s has no item %s in %s, from which items were removed", o.ID, next, path).
			Then("explain the whole list, or name a removed item by its name or its text")
	}
	choices := parent.choices()
	maps.DeleteFunc(choices, func(_ string, c choice) bool { return c.isText })
	problem := finding.New("%s never had the field %s", o.ID, field)
	if nearest := finding.Nearest(next, slices.Sorted(maps.Keys(choices))); nearest != "" {
		return problem.Then("the nearest is %s", secret.MaskPath(o.Node, path.Key(nearest)))
	}
	return problem.Then("%s has nothing within it", path)
}

// choice is a child, and its element of a path.
type choice struct {
	*value
	element string
	isText  bool // the label is a list item's own text, which may be a secret
}

// choices maps each way to name a child to that child. An item that is there wins over a removed one.
func (v *value) choices() map[string]choice {
	choices, below := map[string]choice{}, v.children()
	for name, field := range below.fields {
		choices[name] = choice{value: field, element: name}
	}
	for _, item := range below.removedItems {
		index := strconv.Itoa(item.index)
		choices[index] = choice{value: item.value, element: index}
		choices[item.name] = choice{item.value, item.name, item.within == nil}
	}
	for i, item := range slices.Backward(below.items) {
		choices[nameOf(item.node)] = choice{item, strconv.Itoa(i), item.is(yaml.ScalarNode)}
	}
	for i, item := range below.items {
		choices[strconv.Itoa(i)] = choice{value: item, element: strconv.Itoa(i)}
	}
	delete(choices, "")
	return choices
}

// BlameLine answers a question about the value on one line of the output, whose lines are given.
func (t *Template) BlameLine(lines []string, line int) (Blame, bool) {
	object, path := t.At(line)
	if object == nil {
		return Blame{}, false
	}
	blame := Blame{Object: object, Path: path, History: object.History(path)}
	if index, isWithin := lineInText(path.In(object.Node), lines, line); isWithin {
		blame.narrowTo(index)
	}
	return blame, true
}
