// Package failure turns the error of a build into a finding that names the file, the
// line, the cause and the next step. kustomize's own errors have no line, and can hold
// whole objects.
package failure

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// OfLoop explains an error of package loop.
func OfLoop(graph *source.Graph, err error) error {
	failure, ok := errors.AsType[*loop.Failure](err)
	if !ok {
		return OfKrusty(graph, err)
	}
	step := failure.Step
	problem := *finding.All(failedStep{graph, failure}.cause())[0] // it may be shared with other builds
	if problem.Pos.File == "" {
		problem.Pos = failure.Pos
	}
	problem.Notes = slices.Clip(problem.Notes)
	if problem.Pos.File != step.Pos.File && !step.IsFinal() {
		problem.Noting(step.Pos, "the kustomization lists it here")
	} else if step.Source != nil && step.Source.File != problem.Pos.File {
		problem.Noting(finding.Pos{File: step.Source.File}, "the entry names this file")
	}
	return &problem
}

var advice = map[loop.Kind]string{
	loop.Base:        "check that it fits together with the other bases and components",
	loop.Resource:    "check that each document of the file is a Kubernetes object",
	loop.Replacement: "check that the source matches one object, and that each field path exists or has `create: true`",
	loop.Vars:        "check the var's name, objref and fieldref",
}

type failedStep struct {
	graph *source.Graph
	*loop.Failure
}

func (f failedStep) cause() error {
	if known, ok := errors.AsType[*finding.Finding](f.Err); ok {
		return known
	}
	if duplicate, ok := errors.AsType[*loop.DuplicateError](f.Err); ok {
		return f.duplicateObject(duplicate)
	}
	if missing, ok := errors.AsType[*loop.NoObjectError](f.Err); ok {
		return f.missingObject(manifest.NewObject(missing.Patch))
	}
	if missing, ok := errors.AsType[*loop.NoWorkloadError](f.Err); ok {
		return f.missingWorkload(missing)
	}
	if errors.Is(f.Err, loop.ErrCopiesTooMuch) {
		return finding.At(f.Pos, "the replacement copies more than the limit of %d values or %d MiB",
			loop.MaxCopiedValues, loop.MaxCopiedBytes>>20).
			Then("do not copy a value into itself")
	}
	for _, find := range []func() error{f.commonCause, f.badKey, f.inSource} {
		if found := find(); found != nil {
			return found
		}
	}
	return f.inKustomizesWords()
}

// inKustomizesWords is for an error whose cause is not known here.
func (f failedStep) inKustomizesWords() error {
	what := "the " + string(f.Step.Kind)
	if f.Step.Kind == loop.Setting || f.Step.Kind == loop.Transformer && f.Step.Field != "transformers" {
		what = f.Step.Field
	}
	if f.Object == nil {
		return finding.At(f.Pos, "%s fails: %s", what, f.graph.Reason(f.Err)).
			Then("%s", cmp.Or(advice[f.Step.Kind], "correct this entry"))
	}
	id := idOf(f.Object)
	if f.Step.Kind == loop.Reference {
		return finding.At(f.Object.Origin(), "kustomize cannot update the references of %s: %s",
			id, f.graph.Reason(f.Err)).
			Then("correct the field, or give the objects that it may mean different names")
	}
	return finding.At(f.Pos, "%s fails on %s: %s", what, id, f.graph.Reason(f.Err)).
		Noting(f.Object.Origin(), "the object is defined here").Then("correct this entry or the object")
}

func idOf(object *loop.Object) manifest.ID { return manifest.NewObject(object.Node()).ID }

func (f failedStep) commonCause() error { return commonCause(f.graph, f.Pos, f.Err) }

func (f failedStep) badKey() error {
	if f.Object == nil || !isAboutKey(f.Err) {
		return nil
	}
	return badKeyOf(f.Object)
}

// inSource looks for the cause in the file or the inline text that the step read.
func (f failedStep) inSource() error {
	text := f.Step.Source
	switch {
	case text == nil:
		return nil
	case f.Step.Kind == loop.MergePatch && f.Object != nil:
		return f.failedMerge()
	case f.Step.Kind == loop.Resource, f.Step.Kind == loop.MergePatch:
		return text.SuspectAsObjects()
	case f.Step.Kind == loop.JSONPatch && (f.Object != nil || errors.Is(f.Err, loop.ErrNoTarget)):
		return f.failedOperation()
	}
	return text.Suspect()
}

func (f failedStep) duplicateObject(duplicate *loop.DuplicateError) error {
	id := idOf(duplicate.Second)
	problem := finding.At(f.Pos, "this adds %s, which the build has already", id).
		Then("list it once; to change an object, use a patch")
	if kind := f.Step.Kind; kind != loop.Base && kind != loop.Resource && kind != loop.Generator {
		problem = finding.At(f.Pos, "two objects end up as %s", id).Then("give them different names or namespaces")
	}
	for _, pos := range slices.Compact([]finding.Pos{duplicate.First.Origin(), duplicate.Second.Origin()}) {
		problem = problem.Noting(pos, "it is defined here")
	}
	return problem
}

func (f failedStep) missingWorkload(missing *loop.NoWorkloadError) error {
	kinds := slice.Map(missing.Fields, func(field types.FieldSpec) string { return field.Kind })
	var names []string
	for _, object := range f.Objects {
		if id := idOf(object); slices.Contains(kinds, id.Kind) {
			names = append(names, id.Name)
		}
	}
	anyKind := strings.Join(slices.Compact(kinds), " or ")
	problem := finding.At(f.Pos, "this replicas entry matches nothing: no %s has the name %q", anyKind, missing.Name).
		Marking(missing.Name).Then("correct the name, or set the replicas of another kind with a patch")
	if nearest := finding.Nearest(missing.Name, names); nearest != "" {
		problem = problem.Noting(finding.Pos{}, "the nearest name is %q", nearest)
	}
	return problem
}
