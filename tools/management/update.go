package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// update asks what happens when one version of an object is applied over another.
type update struct {
	Old, New json.RawMessage
}

// outcome is the answer to an update.
type outcome struct {
	Refusal string `json:"refusal"`
	// Outdated lists the machines that Cluster API would replace:
	// "first" and "joined" of a control plane, or "workers".
	Outdated []string `json:"outdated"`
}

// updater stores each old object once, in a namespace of its own.
type updater struct {
	api    client.Client
	stored map[string]*unstructured.Unstructured // by the namespace
}

// try sends the merge patch that kubectl apply would, without storing the result.
func (u *updater) try(ctx context.Context, question update) (outcome, error) {
	var old, now unstructured.Unstructured
	if err := errors.Join(old.UnmarshalJSON(question.Old), now.UnmarshalJSON(question.New)); err != nil {
		return outcome{}, err
	}
	patch, err := client.MergeFrom(&old).Data(&now)
	if err != nil {
		return outcome{}, err
	}
	stored, err := u.store(ctx, &old, fmt.Sprintf("old-%.8x", sha256.Sum256(question.Old)))
	if err != nil {
		return outcome{}, fmt.Errorf("the old %s: %w", old.GetKind(), err)
	}
	if group := old.GroupVersionKind().Group; !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io") {
		// A built-in kind merges its lists by their keys, which comes to the same as replacing it.
		now.SetNamespace(stored.GetNamespace())
		return refusalOf(u.api.Update(ctx, &now, client.DryRunAll, strict)), nil
	}
	updated := stored.DeepCopy()
	merge := client.RawPatch(types.MergePatchType, patch)
	if err := u.api.Patch(ctx, updated, merge, client.DryRunAll, strict); err != nil {
		return refusalOf(err), nil
	}
	outdated, err := outdatedMachines(ctx, stored, updated)
	return outcome{Outdated: outdated}, err
}

func refusalOf(err error) outcome {
	if err == nil {
		return outcome{}
	}
	return outcome{Refusal: err.Error()}
}

func (u *updater) store(
	ctx context.Context, object *unstructured.Unstructured, namespace string,
) (*unstructured.Unstructured, error) {
	if u.stored[namespace] != nil {
		return u.stored[namespace], nil
	}
	stored := object.DeepCopy()
	if isNamespaced, _ := u.api.IsObjectNamespaced(stored); isNamespaced {
		stored.SetNamespace(namespace)
	}
	u.stored[namespace] = stored
	err := u.api.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	return stored, errors.Join(err, u.api.Create(ctx, stored))
}
