package loop

import (
	"fmt"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
)

// NoObjectError is the error of a merge patch that names no object of the build.
type NoObjectError struct{ Patch *yaml.Node }

func (*NoObjectError) Error() string { return "it names no object of the build" }

// mergeIntoNamed applies a merge patch to the one object that the patch itself names.
func (l layer) mergeIntoNamed(step *Step, patch document, options types.PatchArgs, adapt bool) error {
	matches := l.named(patch.firstID())
	switch {
	case len(matches) == 0 && patch.written != nil:
		return &NoObjectError{patch.written}
	case len(matches) != 1:
		return fmt.Errorf("%d objects have or had the name %s %q", len(matches), patch.id.Kind, patch.id.Name)
	}
	return l.edit(matches, l.merging(patch.content, options, adapt), Change{Step: step, Written: patch.written})
}

// merging is the operation for a merge patch. With adapt the patch first takes on
// the object's API version, as it does with a target and in patchesStrategicMerge.
func (l layer) merging(patch *content, options types.PatchArgs, adapt bool) operation {
	type mergeKey struct {
		patch   *content
		options types.PatchArgs
		adapt   bool
	}
	op := operation{key: mergeKey{patch, options, adapt}, trimFor: patch.Node(), isPatch: true, addsLink: true}
	op.apply = func(object *resource.Resource) error {
		if !l.hasWholeSchema && needsBuiltInSchema(object.YNode(), patch.Node()) {
			return ErrNeedsSchema
		}
		own := patch.draft(nil) // the merge changes the patch, and moves its nodes into the object
		if options.AllowNameChange {
			own.AllowNameChange()
		}
		if options.AllowKindChange {
			own.AllowKindChange()
		}
		if adapt {
			return alone(object).ApplySmPatch(resource.MakeIdSet([]*resource.Resource{object}), own)
		}
		return object.ApplySmPatch(own)
	}
	return op
}
