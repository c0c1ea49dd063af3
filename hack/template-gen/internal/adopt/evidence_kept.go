package adopt

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/shell"
	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/survey"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/configedit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/split"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds the hand-written templates that overlays were made from, as by split.
// Such a template has the objects of a build, in its own order and with its own formatting.

func (f *pairing) takeSplitTemplates() {
	byObjects := map[string][]*survey.Overlay{}
	for _, o := range f.unpaired() {
		if o.Built != "" && !f.used[o.Dir] && o.Parent() != "bases" {
			key := objectsKey(f.fingerprints(o.Built))
			byObjects[key] = append(byObjects[key], o)
		}
	}
	var candidates []*pair
	keepsQuotes := false
	inPlace := map[survey.Order]int{} // how many objects each order leaves where the templates have them
	for _, name := range f.Files {
		isFree := !f.isClaimed(name) && !f.Ignored[name] && !f.unexpressed[name]
		if len(byObjects) == 0 || !f.kept[name] && (!isFree || !f.isTemplateFile(name)) {
			continue
		}
		template, err := split.ReadTemplate(name, []byte(f.Text[name]))
		if err != nil {
			continue
		}
		var objects []manifest.Fingerprint
		for _, object := range template.Objects {
			objects = append(objects, manifest.FingerprintOf(object.Node))
		}
		for _, o := range byObjects[objectsKey(objects)] {
			if f.mayWrite(o, name) || !o.HasRead(name) && flavorFile(o.Name()) == path.Base(name) {
				candidates = append(candidates, f.splitPair(o, name, template))
				keepsQuotes = keepsQuotes || template.QuotesVariable()
				for _, in := range survey.Orders {
					inPlace[in] += countEqual(objects, f.fingerprints(o.BuiltIn(in)))
				}
			}
		}
	}
	closest := survey.Sorted // the order matters: the first use of a variable decides whether clusterctl requires it
	if inPlace[survey.AsWritten] > inPlace[survey.Sorted] {
		closest = survey.AsWritten
	}
	areBuilds := slice.All(candidates, func(p *pair) bool { return f.exactPair(p) != nil })
	for _, p := range candidates {
		if areBuilds {
			*p = *f.exactPair(p)
		} else {
			p.keepsQuotes, p.order = keepsQuotes, closest // on all, so that they can share an entry
		}
		delete(f.claimed, slot{"", p.output})
	}
	f.choose(candidates)
	for _, p := range candidates {
		if f.kept[p.output] && !f.isClaimed(p.output) {
			f.claim(&pair{output: p.output})
		}
	}
}

func (f *pairing) splitPair(o *survey.Overlay, name string, template *split.Template) *pair {
	p := f.pairOf(name, survey.Sorted, o.Dir)
	p.header, p.replace, p.isSplit = shell.HeaderKey(template.Header), maps.Clone(template.Replace), true
	if group := configedit.KeptGroup(f.known, name); group != groupOf(name) {
		p.group = group
	}
	return p
}

// exactPair returns a pair in the form that gives the bytes of its file, or nil if there is none.
func (f *pairing) exactPair(p *pair) *pair {
	for _, in := range survey.Orders {
		exact := f.pairOf(p.output, in, p.dirs[0])
		exact.group = p.group
		if f.matchesFile(exact) {
			return exact
		}
	}
	return nil
}

func countEqual(a, b []manifest.Fingerprint) (count int) {
	for i := range min(len(a), len(b)) {
		count += oneIf(a[i] == b[i])
	}
	return count
}

// objectsKey is equal for the same objects in any order.
func objectsKey(objects []manifest.Fingerprint) string {
	keys := slice.Map(objects, func(object manifest.Fingerprint) string { return fmt.Sprintf("%x", object) })
	slices.Sort(keys)
	return strings.Join(keys, " ")
}
