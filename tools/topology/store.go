package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	bootstrapv1beta1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	controlplanev1beta1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	clusterv1beta1 "sigs.k8s.io/cluster-api/api/core/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	bootstrapconversion "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type templateKey struct{ apiVersion, kind, name string }

// store holds the objects of one file as an API server would, and answers the two
// reads that the webhooks and the controller make for a new Cluster.
type store struct {
	client.Client
	schemas   schemas
	lacking   []string // see answer.Lacking
	class     *clusterv1.ClusterClass
	cluster   *clusterv1.Cluster
	templates map[templateKey]*unstructured.Unstructured
}

func load(ctx context.Context, file string, schemas schemas) (*store, error) {
	objects, err := readObjects(file)
	if err != nil {
		return nil, err
	}
	s := &store{schemas: schemas, templates: map[templateKey]*unstructured.Unstructured{}}
	for _, object := range objects {
		object.SetNamespace(cmp.Or(object.GetNamespace(), "default"))
		if err := s.admit(ctx, object); err != nil {
			return nil, err
		}
		switch group := object.GroupVersionKind().Group; {
		case group == clusterv1.GroupVersion.Group && object.GetKind() == "ClusterClass":
			s.class, err = toHub(ctx, object, coreconversion.ConvertClusterClassV1Beta1ToHub)
		case group == clusterv1.GroupVersion.Group && object.GetKind() == "Cluster":
			object.SetUID("00000000-0000-0000-0000-000000000000")
			s.cluster, err = toHub(ctx, object, coreconversion.ConvertClusterV1Beta1ToHub)
		default:
			s.templates[templateKey{object.GetAPIVersion(), object.GetKind(), object.GetName()}] = object
			err = storeAndRead(ctx, object)
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	if s.class == nil || s.cluster == nil {
		return nil, errors.New("the file needs a ClusterClass and a Cluster")
	}
	return s, nil
}

// conversion is one of Cluster API's functions that convert between two API versions.
type conversion[From, To any] = func(context.Context, *From, *To) error

// toHub decodes an object of either version as v1beta2.
func toHub[Old, Hub any](ctx context.Context, from *unstructured.Unstructured, up conversion[Old, Hub]) (*Hub, error) {
	old, hub := new(Old), new(Hub)
	if from.GroupVersionKind().Version != clusterv1beta1.GroupVersion.Version {
		return hub, runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, hub)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, old); err != nil {
		return nil, err
	}
	return hub, up(ctx, old, hub)
}

// storeAndRead converts a v1beta1 kubeadm template to v1beta2, in which it is stored, and back.
func storeAndRead(ctx context.Context, object *unstructured.Unstructured) error {
	switch object.GroupVersionKind() {
	case bootstrapv1beta1.GroupVersion.WithKind("KubeadmConfigTemplate"):
		return roundTrip(ctx, object,
			bootstrapconversion.ConvertKubeadmConfigTemplateV1Beta1ToHub,
			bootstrapconversion.ConvertKubeadmConfigTemplateHubToV1Beta1)
	case controlplanev1beta1.GroupVersion.WithKind("KubeadmControlPlaneTemplate"):
		return roundTrip(ctx, object,
			controlplaneconversion.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub,
			controlplaneconversion.ConvertKubeadmControlPlaneTemplateHubToV1Beta1)
	}
	return nil
}

func roundTrip[Old, Hub any](
	ctx context.Context, object *unstructured.Unstructured, up conversion[Old, Hub], down conversion[Hub, Old],
) error {
	hub, err := toHub(ctx, object, up)
	if err != nil {
		return err
	}
	old := new(Old)
	if err := down(ctx, hub, old); err != nil {
		return err
	}
	read, err := runtime.DefaultUnstructuredConverter.ToUnstructured(old)
	object.Object["spec"] = read["spec"]
	return err
}

// markClassReconciled fills in the status that the ClusterClass controller gives a class without extensions.
func (s *store) markClassReconciled() {
	s.class.Status.ObservedGeneration = s.class.Generation
	ready := metav1.Condition{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}
	s.class.Status.Conditions = []metav1.Condition{ready}
	for _, v := range s.class.Spec.Variables {
		inline := clusterv1.ClusterClassStatusVariableDefinition{
			From: clusterv1.VariableDefinitionFromInline, Required: v.Required, Schema: v.Schema,
		}
		s.class.Status.Variables = append(s.class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name:        v.Name,
			Definitions: []clusterv1.ClusterClassStatusVariableDefinition{inline},
		})
	}
}

// Get returns the class, or the labels by which a CRD says which contract its versions follow.
func (s *store) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch into := into.(type) {
	case *clusterv1.ClusterClass:
		s.class.DeepCopyInto(into)
	case *metav1.PartialObjectMetadata:
		into.SetLabels(map[string]string{
			"cluster.x-k8s.io/v1beta1": "v1alpha1_v1alpha2_v1beta1",
			"cluster.x-k8s.io/v1beta2": "v1beta2_v1",
		})
	default:
		return fmt.Errorf("unexpected read of the %T %s", into, key)
	}
	return nil
}
