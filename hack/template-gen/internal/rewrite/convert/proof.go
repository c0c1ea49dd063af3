package convert

import (
	"bytes"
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

const (
	addAgain      = "convert, and add it again in the new form"
	convertByHand = "take out the patch or replacement that sets it (`template-gen explain` names it), " + addAgain
)

// prove builds the edited sources, and compares each result with the old one, converted.
func (c *conversion) prove(edited *change.Edited, targets []*plan.Target) ([]change.Pair, error) {
	pairs, err := edited.Build(c.ctx, targets)
	if err != nil {
		problems := finding.Merge(finding.All(err))
		for _, problem := range problems {
			problem.Cause, problem.HideLine = "the converted sources would not build: "+problem.Cause, true
			problem.Pos, problem.Notes = c.files.OldPos(problem.Pos), nil
			problem.Then("take out the patch or replacement that causes this, " + addAgain)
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
	name, isUnchanged := pair.Old.Target.Output, bytes.Equal(pair.Old.Built, pair.New.Built)
	if isUnchanged && !c.holdsOld[name] {
		return nil
	}
	before, errBefore := edit.Parse(name, pair.Old.Built)
	after, errAfter := edit.Parse(name, pair.New.Built)
	if errBefore != nil || errAfter != nil {
		if isUnchanged { // its source has been listed
			return nil
		}
		return finding.In(name, "the output is not YAML, so the conversion cannot be proven").
			Then("convert this target by hand")
	}
	built := after.Documents
	normalize(built)
	unconverted := edit.Copy(manifest.List(before.Documents...)).Content
	c.file(before, func(*finding.Finding) {})
	normalize(unconverted)
	normalize(before.Documents)
	for n, wanted := range before.Documents {
		id := manifest.NewObject(wanted).ID
		i := slices.IndexFunc(built, func(object *yaml.Node) bool { return manifest.NewObject(object).ID == id })
		if i < 0 {
			return finding.In(name, "after the conversion, %s would be missing", id).Then(convertByHand)
		}
		if problem := c.compareObject(pair.Old.Target, unconverted[n], wanted, built[i]); problem != nil {
			return problem
		}
		built = slices.Delete(built, i, i+1)
	}
	if len(built) > 0 {
		extra := manifest.NewObject(built[0]).ID
		return finding.In(name, "after the conversion, there would be an extra %s", extra).Then(convertByHand)
	}
	return nil
}

// compareObject also lists an object that had to stay at the old version, and notes one whose order differs.
func (c *conversion) compareObject(target *plan.Target, old, wanted, built *yaml.Node) *finding.Finding {
	name, id := target.Output, manifest.NewObject(wanted).ID
	if kind := c.Rules.Old(old); kind != nil && kind.HasUnsortedList(built) && !c.Readers.IsPart(target) {
		note := fieldrules.Unsorted()
		note.Targets = []string{name}
		c.note(note)
	}
	differences := ops.Diff(c.Rules, built, wanted)
	// Unlike Diff, a fingerprint allows a repeated key.
	if len(differences) == 0 || manifest.FingerprintOf(built) == manifest.FingerprintOf(wanted) {
		return nil
	}
	isStillOld := len(ops.Diff(c.Rules, built, old)) == 0
	switch {
	case isStillOld && c.foreign[name]:
		c.list(finding.In(name, "%s comes from a remote source, a chart or a program, so it was not converted", id).
			Then("convert it where it comes from"))
	case isStillOld && c.readsExcluded[name]:
		c.note(finding.In(name, "this template keeps objects at the old version, because their source is excluded"))
	default:
		path := ops.PathOf(differences[len(differences)-1], "path")
		return finding.In(name, "after the conversion, %s would differ from what the rules give at %s", id, path).
			Then(convertByHand)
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
