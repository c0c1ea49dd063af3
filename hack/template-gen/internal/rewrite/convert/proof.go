package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/plan"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/change"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

const convertByHand = "take out the patch or replacement that sets it (`template-gen explain` names it), convert, and add it again in the new form"

// prove builds the edited sources, and compares each result with the old one, converted.
func (c *conversion) prove(edited *change.Edited, targets []*plan.Target) ([]change.Pair, error) {
	pairs, err := edited.Build(c.ctx, targets)
	if err != nil {
		var problems []*finding.Finding
		for _, problem := range finding.All(err) {
			own := *problem
			own.Cause, own.HideLine = "the converted sources would not build: "+own.Cause, true
			own.Pos, own.Notes = c.files.OldPos(own.Pos), nil
			own.Next = "take out the patch or replacement that causes this, convert, and add it again in the new form"
			problems = append(problems, &own)
		}
		return nil, finding.Join(problems)
	}
	var problems []*finding.Finding
	for _, pair := range pairs {
		if problem := c.compare(pair); problem != nil {
			problems = append(problems, problem)
		}
	}
	return pairs, finding.Join(problems)
}

// compare returns the first difference.
func (c *conversion) compare(pair change.Pair) *finding.Finding {
	name := pair.Old.Target.Output
	if string(pair.Old.Built) == string(pair.New.Built) && !c.holdsOld[name] {
		return nil
	}
	before, errBefore := edit.Parse(name, pair.Old.Built)
	after, errAfter := edit.Parse(name, pair.New.Built)
	if errBefore != nil || errAfter != nil {
		if string(pair.Old.Built) == string(pair.New.Built) { // its source has been listed
			return nil
		}
		return finding.In(name, "the output is not YAML, so the conversion cannot be proven").Then("convert this target by hand")
	}
	built := after.Documents
	normalize(built)
	unconverted := edit.Copy(manifest.List(before.Documents...)).Content
	c.file(before, func(*finding.Finding) {})
	normalize(unconverted)
	normalize(before.Documents)
	for n, wanted := range before.Documents {
		old := unconverted[n]
		id := manifest.NewObject(wanted).ID
		i := slices.IndexFunc(built, func(object *yaml.Node) bool { return manifest.NewObject(object).ID == id })
		if i < 0 {
			return finding.In(name, "after the conversion, %s would be missing", id).Then("%s", convertByHand)
		}
		differences := ops.Diff(c.Rules, built[i], wanted)
		isUnchanged := func() bool { return len(ops.Diff(c.Rules, built[i], old)) == 0 }
		switch {
		case len(differences) == 0:
		case manifest.FingerprintOf(built[i]) == manifest.FingerprintOf(wanted): // unlike Diff, this allows a repeated key
		case c.readsExcluded[name] && !c.foreign[name] && isUnchanged():
			c.note(finding.In(name, "this template keeps objects at the old version, because their source is excluded"))
		case c.foreign[name] && isUnchanged():
			c.list(finding.In(name, "%s comes from a remote source, a chart or a program, so it was not converted", id).Then("convert it where it comes from"))
		default:
			path := ops.PathOf(differences[len(differences)-1], "path")
			return finding.In(name, "after the conversion, %s would differ from what the rules give at %s", id, path).Then("%s", convertByHand)
		}
		if kind := c.Rules.Old(old); kind != nil && kind.HasUnsortedList(built[i]) && !c.readers.IsPart(pair.Old.Target) {
			note := fieldrules.Unsorted()
			note.Targets = []string{name}
			c.note(note)
		}
		built = slices.Delete(built, i, i+1)
	}
	if len(built) > 0 {
		return finding.In(name, "after the conversion, there would be an extra %s", manifest.NewObject(built[0]).ID).Then("%s", convertByHand)
	}
	return nil
}

var nameHash = memo.Regexp(`-[2456789bcdfghkmt]{10}$`)

// normalize removes what a generator derives from a converted text: the hash at the end
// of its name, wherever that is used, and the line breaks in base64.
func normalize(objects []*yaml.Node) {
	hashed := map[string]bool{}
	for _, object := range objects {
		kind, name := manifest.Text(object, "kind"), manifest.Text(object, "metadata", "name")
		hashed[name] = hashed[name] || (kind == "ConfigMap" || kind == "Secret") && nameHash().MatchString(name)
		for _, value := range manifest.Fields(manifest.Get(object, "data")) {
			if kind == "Secret" {
				value.Value = strings.ReplaceAll(value.Value, "\n", "")
			}
		}
	}
	manifest.Walk(manifest.List(objects...), func(_ manifest.Path, node *yaml.Node) {
		if hashed[node.Value] {
			node.Value = nameHash().ReplaceAllString(node.Value, "-hash")
		}
	})
}
