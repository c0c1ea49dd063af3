package split

import (
	"errors"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// No step of the plan knows all of kustomize's special cases, so each flavor is built from the very
// bytes that will be written. One that fails is planned again: first after a look at its own text,
// then with the namespace in each object, then without the Components that existed before,
// then as a flat overlay, and then standing alone.

func (l *layer) prove(checker *patch.Checker, keepsQuotes bool) patch.CheckResult {
	checked := checker.Check(l.dir(), written(l.objects), keepsQuotes)
	if checked.Err == nil {
		checked.Err = l.template.checkBlocks(checked.Built)
	}
	return checked
}

// failures returns the flavors that must be planned again, with their errors. One that only loses
// some quotes has no error, and is planned again just once.
func (s *splitter) failures(checks []patch.CheckResult) map[*layer]error {
	failed := map[*layer]error{}
	for i, l := range s.flavors {
		if checks[i].Err != nil || len(checks[i].Requoted) > 0 && l.care == freely {
			failed[l] = checks[i].Err
		}
	}
	return failed
}

// retreat takes the next step for the flavors that failed. Those that cannot be built at all stay hand-written.
func (s *splitter) retreat(failed map[*layer]error) {
	hasFailed := func(l *layer) bool {
		_, found := failed[l]
		return found
	}
	// A fault in one text also fails the flavors that share it, so those come first.
	areVetted := slice.All(s.flavors, func(l *layer) bool { return l.isVetted || !hasFailed(l) })
	if areVetted && s.namespace.isShared() { // kustomize also sets it in some references
		s.namespace = namespace{}
		return
	}
	var left []*layer
	for _, l := range s.flavors {
		var cause error
		switch {
		case !hasFailed(l):
		case !l.isVetted:
			cause = l.vet()
		case !areVetted || hasFailed(l.parent):
		case failed[l] != nil && l.listsExistingComponents(): // their namespace, say, also reaches the flavor's objects
			l.unusableComponents = l.footing.existingComponents
			l.footing = l.footing.parent
		case l.care < alone:
			l.care++
		default:
			cause = failed[l]
		}
		if cause != nil {
			s.unsplit = append(s.unsplit, Unsplit{l.template.File, finding.All(cause)})
			continue
		}
		left = append(left, l)
	}
	s.flavors = left
}

// vet builds a flavor's objects on their own. It writes those anew that kustomize would change,
// and fails if that does not help.
func (l *layer) vet() error {
	l.isVetted = true
	build := func() error {
		texts := slice.Map(l.objects, func(o *object) []byte { return o.Text })
		alone := Directory{Dir: l.dir(), Files: holding(patch.Join(texts...))}
		return l.prove(patch.NewChecker(alone.paths()), true).Err
	}
	if build() == nil {
		return nil
	}
	texts, err := asResources(written(l.objects))
	if err != nil {
		return err
	}
	for i, o := range l.objects {
		o.Text = texts[i]
	}
	return build()
}

// asResources returns a text of each object that kustomize builds unchanged.
func asResources(objects []patch.Object) ([][]byte, error) {
	texts, errs := make([][]byte, len(objects)), make([]error, len(objects))
	for i, object := range objects {
		texts[i], errs[i] = patch.AsResource(object)
	}
	return texts, errors.Join(errs...)
}

// noteCare says what a flavor gave up to pass the proof.
func (r *Result) noteCare(l *layer) {
	var result string
	switch {
	case l.care == freely && len(l.unusableComponents) > 0:
		result = "it has its own copy of what is in " + strings.Join(l.unusableComponents, " and ")
	case l.care == freely, l.care == flatly && l.parent == nil:
		return
	case l.care == flatly:
		result = "it has a file for each object that differs, and uses no Component"
	default:
		result = "it is a full copy that shares nothing"
	}
	r.warn(l.template, "keep it so, or shorten its overlay by hand and run verify",
		"kustomize does not build this template exactly from the usual patches, so %s", result)
}
