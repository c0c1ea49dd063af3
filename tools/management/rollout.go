package main

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg"
	"sigs.k8s.io/cluster-api/controlplane/kubeadm/pkg/desiredstate"
	controlplaneconversion "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	"sigs.k8s.io/cluster-api/core/reconcilers/machinedeployment/mdutil"
	coreconversion "sigs.k8s.io/cluster-api/core/webhooks/conversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// outdatedMachines asks Cluster API's own functions which machines of an old object do not match the new one.
func outdatedMachines(ctx context.Context, before, after *unstructured.Unstructured) ([]string, error) {
	switch before.GetKind() {
	case "MachineDeployment":
		old, noOld := toHub(ctx, before, coreconversion.ConvertMachineDeploymentV1Beta1ToHub)
		now, noNew := toHub(ctx, after, coreconversion.ConvertMachineDeploymentV1Beta1ToHub)
		if isKept, _ := mdutil.MachineTemplateUpToDate(&old.Spec.Template, &now.Spec.Template); !isKept {
			return []string{"workers"}, errors.Join(noOld, noNew)
		}
		return nil, errors.Join(noOld, noNew)
	case "KubeadmControlPlane":
		old, noOld := toHub(ctx, before, controlplaneconversion.ConvertKubeadmControlPlaneV1Beta1ToHub)
		now, noNew := toHub(ctx, after, controlplaneconversion.ConvertKubeadmControlPlaneV1Beta1ToHub)
		if err := errors.Join(noOld, noNew); err != nil {
			return nil, err
		}
		return outdatedInControlPlane(ctx, old, now)
	}
	return nil, nil
}

// conversion is one of Cluster API's functions that convert between two API versions.
type conversion[From, To any] = func(context.Context, *From, *To) error

// toHub decodes an object of either version as v1beta2.
func toHub[Old, Hub any](ctx context.Context, from *unstructured.Unstructured, up conversion[Old, Hub]) (*Hub, error) {
	old, hub := new(Old), new(Hub)
	if from.GroupVersionKind().Version == clusterv1.GroupVersion.Version {
		return hub, runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, hub)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(from.Object, old); err != nil {
		return hub, err
	}
	return hub, up(ctx, old, hub)
}

// outdatedInControlPlane makes the machine that ran kubeadm init and one that joined, as the old control plane would.
func outdatedInControlPlane(ctx context.Context, old, now *controlplanev1.KubeadmControlPlane) ([]string, error) {
	var outdated []string
	for _, role := range []string{"first", "joined"} {
		isKept, err := isUpToDate(ctx, old, now, role == "joined")
		if err != nil {
			return nil, err
		}
		if !isKept {
			outdated = append(outdated, role)
		}
	}
	return outdated, nil
}

// isUpToDate reports whether the new control plane would keep a machine that the old one has made.
func isUpToDate(ctx context.Context, old, now *controlplanev1.KubeadmControlPlane, hasJoined bool) (bool, error) {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "lake", Namespace: old.Namespace}}
	machine, err := desiredstate.ComputeDesiredMachine(old, cluster, "", nil)
	if err != nil {
		return false, err
	}
	name := machine.Name
	machine.Spec.Bootstrap.ConfigRef = clusterv1.ContractVersionedObjectReference{Kind: "KubeadmConfig", Name: name}
	config, noConfig := desiredstate.ComputeDesiredKubeadmConfig(old, cluster, hasJoined, name, nil)
	infra, noInfra := desiredstate.ComputeDesiredInfraMachine(ctx, anyTemplate{}, old, cluster, name, nil)
	if err := errors.Join(noConfig, noInfra); err != nil {
		return false, err
	}
	infras := map[string]*unstructured.Unstructured{name: infra}
	configs := map[string]*bootstrapv1.KubeadmConfig{name: config}
	when := metav1.Now()
	isKept, _, err := controlplane.UpToDate(ctx, anyTemplate{}, cluster, machine, now, &when, infras, configs)
	return isKept, err
}

// anyTemplate has an empty machine template of each name, and a CRD for it that follows the contract.
type anyTemplate struct{ client.Client }

func (anyTemplate) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	into.SetName(key.Name)
	into.SetLabels(map[string]string{clusterv1.GroupVersion.String(): "v1"})
	if template, isTemplate := into.(*unstructured.Unstructured); isTemplate {
		template.Object["spec"] = map[string]any{"template": map[string]any{"spec": map[string]any{}}}
	}
	return nil
}
