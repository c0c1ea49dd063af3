package loop

import (
	"encoding/json"
	"errors"
	"maps"
	"strconv"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/filters/patchjson6902"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	k8syaml "sigs.k8s.io/yaml"
)

// MaxPatchCopyBytes bounds the copy operations of one JSON patch, of which each can double an object.
const MaxPatchCopyBytes = 1 << 20

// ErrNoTarget is the error of a JSON patch without a target.
var ErrNoTarget = errors.New("the JSON patch has no target")

var errNotJSON = errors.New("it starts with [, so kustomize reads it as JSON, " +
	"which needs double quotes around each text")

// operations is a decoded JSON patch.
type operations struct {
	filter patchjson6902.Filter
	reads  pointers
}

// decodeOperations returns nil if the first document is empty. kustomize reads no other.
func (l layer) decodeOperations(text []byte) (*operations, error) {
	type operationsKey string
	return cached(l.cache, operationsKey(text), func() (_ *operations, err error) {
		if len(text) == 0 || text[0] != '[' {
			text, err = k8syaml.YAMLToJSON(text)
			if err != nil {
				return nil, err
			}
		}
		if !json.Valid(text) {
			return nil, errNotJSON
		}
		decoded, err := jsonpatch.DecodePatch(text)
		if err != nil {
			return nil, errors.New("it is not a list of operations")
		} else if decoded == nil {
			return nil, nil
		}
		return &operations{patchjson6902.Filter{Patch: string(text)}, pointersOf(decoded)}, nil
	})
}

// applyOperations applies a JSON patch to its target. With notesID, later steps can
// still find an object by the name that it had, and references to it are updated.
func (l layer) applyOperations(step *Step, patch *operations, notesID bool) error {
	step.Kind = JSONPatch
	if step.Target == nil {
		return ErrNoTarget
	}
	selected, err := l.selectFor(step)
	if err != nil {
		return err
	}
	change := Change{Step: step}
	if len(step.Source.Documents) > 0 {
		change.Written = step.Source.Documents[0]
	}
	type jsonPatchKey struct {
		patch   *operations
		notesID bool
	}
	// The filter only reads the object, and puts a new one in its place.
	op := operation{key: jsonPatchKey{patch, notesID}, writes: metadataOnly, isPatch: true, dropsLinks: true}
	op.apply = func(object *resource.Resource) error {
		if notesID {
			object.StorePreviousId()
		}
		notes := kioutil.GetInternalAnnotations(&object.RNode) // which the patch may not remove
		if err := l.filterTrimmed(object, patch); err != nil {
			return err
		}
		annotations := object.GetAnnotations()
		maps.Copy(annotations, notes)
		err := object.SetAnnotations(annotations)
		if notesID {
			return nil // kustomize reports this error only for patchesJson6902
		}
		return err
	}
	return l.edit(selected, op, change)
}

func (l layer) applyJSON6902Patches() error {
	return each(l.k.Spec.PatchesJson6902, func(i int, entry types.Patch) error {
		step := l.entry(JSONPatch, "patchesJson6902", i)
		step.Source = l.k.InlineAt("patchesJson6902", strconv.Itoa(i), "patch")
		config := map[string]any{"target": entry.Target, "path": entry.Path, "jsonOp": entry.Patch}
		apply := func() error { return l.applyJSON6902(step, asConfig(config)) }
		return l.runPlugin(step, "PatchJson6902Transformer", apply)
	})
}

func (l layer) applyJSON6902(step *Step, config []byte) error {
	var plugin builtins.PatchJson6902TransformerPlugin
	if err := k8syaml.Unmarshal(config, &plugin); err != nil {
		return err
	}
	step.Target = plugin.Target
	if step.Target == nil {
		return ErrNoTarget
	}
	if err := l.openPatch(step, plugin.Path); err != nil {
		return err
	}
	if err := l.configure(&plugin, nil); err != nil {
		return err
	}
	patch, err := l.decodeOperations([]byte(plugin.JsonOp))
	if err != nil {
		return err
	}
	return l.applyOperations(step, patch, false)
}
