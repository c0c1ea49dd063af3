package diff

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// fewestRepeats is the number of places from which a change is told once, instead of under each object.
const fewestRepeats = 3

// Repeat is one change that was made in several places, such as a new version.
type Repeat struct {
	Field  Field // without a path
	Partly bool  // whether From and To are only the word that changed, within values that differ otherwise
	Places []Place
	Paths  []string // the files

	hasPlace map[Place]bool
}

func newRepeat(first Field) *Repeat {
	return &Repeat{Field: Field{Kind: first.Kind, From: first.From, To: first.To}, hasPlace: map[Place]bool{}}
}

func (r *Repeat) add(place Place, file string) {
	if !r.hasPlace[place] {
		r.hasPlace[place] = true
		r.Places = append(r.Places, place)
	}
	r.Paths = slices.Compact(append(r.Paths, file))
}

// Place is a field of an object.
type Place struct {
	ID   manifest.ID
	Path string
}

type repeatKey struct {
	kind     Kind
	from, to manifest.Fingerprint
}

// Repeats finds the changes that recur in several objects or fields, and returns the files without them.
func Repeats(files []File) (repeats []*Repeat, rest []File) {
	byKey := map[repeatKey]*Repeat{}
	for _, file := range files {
		for _, change := range file.Changes {
			for _, field := range change.Fields {
				key, core, mayRepeat := coreOf(field)
				if !mayRepeat {
					continue
				}
				if byKey[key] == nil {
					byKey[key] = newRepeat(field)
					repeats = append(repeats, byKey[key])
				}
				if !manifest.Equal(byKey[key].Field.From, field.From) {
					byKey[key].Field, byKey[key].Partly = core, true
				}
				byKey[key].add(Place{change.ID, field.Path.String()}, file.Path)
			}
		}
	}
	isRepeated := func(field Field) bool {
		key, _, mayRepeat := coreOf(field)
		return mayRepeat && len(byKey[key].Places) >= fewestRepeats
	}
	for _, file := range files {
		file.Result = file.without(isRepeated)
		rest = append(rest, file)
	}
	return slices.DeleteFunc(repeats, func(r *Repeat) bool { return len(r.Places) < fewestRepeats }), rest
}

// without returns the result less some fields, and less the objects in which nothing else changed.
func (r *Result) without(drop func(Field) bool) *Result {
	rest := &Result{Notes: r.Notes, Opaque: r.Opaque}
	for _, change := range r.Changes {
		change.Fields = slice.Without(change.Fields, drop)
		if len(change.Fields) > 0 || change.Kind != Changed {
			rest.Changes = append(rest.Changes, change)
		}
	}
	return rest
}

// coreOf reduces a change of a one-line text to the word that changed. A secret stays with its object.
func coreOf(field Field) (key repeatKey, core Field, mayRepeat bool) {
	if field.scope.IsOpaque() || field.scope.Hides(field.From) || field.scope.Hides(field.To) {
		return key, core, false
	}
	core = Field{Kind: field.Kind, From: field.From, To: field.To}
	if field.Kind == Changed && isOneLine(field.From) && isOneLine(field.To) {
		if from, to := changedWord(field.From.Value, field.To.Value); from != "" && to != "" {
			core.From, core.To = manifest.String(from), manifest.String(to)
		}
	}
	return repeatKey{core.Kind, fingerprint(core.From), fingerprint(core.To)}, core, true
}

func isOneLine(node *yaml.Node) bool {
	isText := node.Kind == yaml.ScalarNode && manifest.ScalarOf(node).Type == "string"
	return isText && !strings.Contains(node.Value, "\n")
}

// changedWord drops the words that two texts both start with, and both end with.
func changedWord(from, to string) (string, string) {
	isGap := func(c byte) bool { return strings.IndexByte(" /:=@,\"'{}", c) >= 0 }
	shorter, head, tail := min(len(from), len(to)), 0, 0
	for i := 0; i < shorter && from[i] == to[i]; i++ {
		if isGap(from[i]) {
			head = i + 1
		}
	}
	for i := 1; head+i <= shorter && from[len(from)-i] == to[len(to)-i]; i++ {
		if isGap(from[len(from)-i]) {
			tail = i
		}
	}
	return from[head : len(from)-tail], to[head : len(to)-tail]
}
