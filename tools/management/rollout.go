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
		if isUpToDate, _ := mdutil.MachineTemplateUpToDate(&old.Spec.Template, &now.Spec.Template); !isUpToDate {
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

// toHub decodes an object of either version as v1beta2.
func toHub[Old, Hub any](ctx context.Context, object *unstructured.Unstructured, up func(context.Context, *Old, *Hub) error) (*Hub, error) {
	old, hub := new(Old), new(Hub)
	if object.GroupVersionKind().Version == clusterv1.GroupVersion.Version {
		return hub, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, hub)
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, old); err != nil {
		return hub, err
	}
	return hub, up(ctx, old, hub)
}

// outdatedInControlPlane makes the machine that ran kubeadm init and one that joined, as the old control plane would.
func outdatedInControlPlane(ctx context.Context, old, now *controlplanev1.KubeadmControlPlane) (outdated []string, _ error) {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: "lake", Namespace: old.Namespace}}
	for _, role := range []string{"first", "joined"} {
		machine, err := desiredstate.ComputeDesiredMachine(old, cluster, "", nil)
		if err != nil {
			return nil, err
		}
		machine.Spec.Bootstrap.ConfigRef = clusterv1.ContractVersionedObjectReference{Kind: "KubeadmConfig", Name: machine.Name}
		config, noConfig := desiredstate.ComputeDesiredKubeadmConfig(old, cluster, role == "joined", machine.Name, nil)
		infrastructure, noInfrastructure := desiredstate.ComputeDesiredInfraMachine(ctx, anyTemplate{}, old, cluster, machine.Name, nil)
		if err := errors.Join(noConfig, noInfrastructure); err != nil {
			return nil, err
		}
		isUpToDate, _, err := controlplane.UpToDate(ctx, anyTemplate{}, cluster, machine, now, new(metav1.Now()),
			map[string]*unstructured.Unstructured{machine.Name: infrastructure}, map[string]*bootstrapv1.KubeadmConfig{machine.Name: config})
		if err != nil {
			return nil, err
		}
		if !isUpToDate {
			outdated = append(outdated, role)
		}
	}
	return outdated, nil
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
