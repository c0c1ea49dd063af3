package trace

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Blame is the history of an object, or of one field of it.
type Blame struct {
	Object  *Object
	Path    manifest.Path // empty for the object as a whole
	History []Write
}

// Blame answers a question about the objects that KIND[/NAME] names, and the
// field that a dotted path names within them. Either may be empty for all.
func (t *Template) Blame(object, field string) ([]Blame, error) {
	kind, name, named := strings.Cut(object, "/")
	var blames []Blame
	var known []string
	var missing error
	for _, o := range t.Objects {
		if known = append(known, o.ID.Kind); named {
			known[len(known)-1] += "/" + o.ID.Name
		}
		if object != "" && (!strings.EqualFold(kind, o.ID.Kind) || named && name != o.ID.Name) {
			continue
		}
		path, err := o.resolve(field)
		if err != nil {
			missing = err
			continue
		}
		blames = append(blames, Blame{o, path, o.History(path)})
	}
	switch {
	case len(blames) > 0 || object == "":
		return blames, nil
	case missing != nil:
		return nil, missing
	}
	return nil, finding.New("the template has no %s", object).
		Then("the nearest is %s; put a name with ${…} in single quotes", finding.Nearest(object, known))
}

var bracketedItem = regexp.MustCompile(`\[(?:\w+=)?"?([^\]"]*)"?\]`)

// resolve reads a.b.0.c, a.b[0].c or a.b[name=x].c. A key may hold dots itself,
// and a list item may go by its name, as in the report of diff.
func (o *Object) resolve(field string) (manifest.Path, error) {
	var path manifest.Path
	at, rest := o.record, strings.TrimPrefix(bracketedItem.ReplaceAllString(field, ".$1"), ".")
	for rest != "" {
		choices := at.choices()
		taken := ""
		for label := range choices {
			if (rest == label || strings.HasPrefix(rest, label+".")) && len(label) > len(taken) {
				taken = label
			}
		}
		if taken == "" {
			problem := finding.New("%s never had the field %s", o.ID, field)
			next, _, _ := strings.Cut(rest, ".")
			if nearest := finding.Nearest(next, slices.Sorted(maps.Keys(choices))); nearest != "" {
				return nil, problem.Then("the nearest is %s", path.Key(nearest))
			}
			return nil, problem.Then("%s has nothing within it", path)
		}
		path, at = path.Key(choices[taken]), at.child(choices[taken])
		rest = strings.TrimPrefix(rest[len(taken):], ".")
	}
	return path, nil
}

// choices maps each way to name a child to its element of a path.
func (v *value) choices() map[string]string {
	choices := map[string]string{}
	for name := range v.fields {
		choices[name] = name
	}
	for i, item := range slices.Backward(v.items) {
		if _, name := manifest.ItemName(item.node); name != "" {
			choices[name] = strconv.Itoa(i)
		}
	}
	for i := range v.items {
		choices[strconv.Itoa(i)] = strconv.Itoa(i)
	}
	return choices
}
