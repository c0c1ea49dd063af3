// Command topology runs Cluster API's own webhooks and topology controller on a
// ClusterClass and a Cluster, without a cluster. It validates what it reads and what the
// controller makes against the CRDs, except for kubeadm's kinds. The tests in test/cluster
// compare lint and `render --topology` with its answers.
//
// Each argument is a YAML file, with its variables filled in, that holds a
// ClusterClass, its templates and a Cluster. It prints one JSON answer per file.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/webhooks/admission"
	"sigs.k8s.io/cluster-api/exp/topology/desiredstate"
	"sigs.k8s.io/cluster-api/exp/topology/scope"
	"sigs.k8s.io/cluster-api/feature"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// answer says which step refused a file, or else what the controller would create.
type answer struct {
	// RefusedBy is "API server", "class's webhook", "Cluster's webhook" or "controller".
	RefusedBy string `json:"refusedBy,omitempty"`
	Reason    string `json:"reason,omitempty"`

	// Lacking are the required fields that a provider's webhook may or may not fill in.
	Lacking []string `json:"lacking,omitempty"`

	WorkerClasses    []string `json:"workerClasses,omitempty"`    // that the Cluster uses
	HasExternalPatch bool     `json:"hasExternalPatch,omitempty"` // which was not run

	// Objects are keyed by their role, in the words of `render --topology`.
	Objects map[string]*unstructured.Unstructured `json:"objects,omitempty"`
}

// gates are set again for each file, since desiredState switches one off.
const gates = "ClusterTopology=true,MachineTaintPropagation=true,RuntimeSDK=true"

func main() {
	crds := flag.String("crds", "", "the directories of the CRDs, separated as in PATH")
	flag.Parse()
	ctrllog.SetLogger(logr.Discard())
	schemas, err := readSchemas(filepath.SplitList(*crds))
	if err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	for _, file := range flag.Args() {
		if err := feature.MutableGates.Set(gates); err != nil {
			log.Fatal(err)
		}
		if err := out.Encode(run(context.Background(), file, schemas)); err != nil {
			log.Fatal(err)
		}
	}
}

func run(ctx context.Context, file string, schemas schemas) answer {
	s, err := load(ctx, file, schemas)
	if err != nil {
		return answer{RefusedBy: "API server", Reason: err.Error()}
	}
	if _, err := (&admission.ClusterClass{Client: s}).ValidateCreate(ctx, s.class); err != nil {
		return answer{RefusedBy: "class's webhook", Reason: err.Error()}
	}
	s.markClassReconciled()
	webhook := &admission.Cluster{Client: s}
	err = webhook.Default(ctx, s.cluster)
	if err == nil {
		_, err = webhook.ValidateCreate(ctx, s.cluster)
	}
	if err != nil {
		return answer{RefusedBy: "Cluster's webhook", Reason: err.Error()}
	}
	hasExternalPatch := slices.ContainsFunc(s.class.Spec.Patches, isExternal)
	desired, err := desiredState(ctx, s)
	if err != nil {
		return answer{RefusedBy: "controller", Reason: err.Error()}
	}
	accepted := answer{Objects: byRole(desired), HasExternalPatch: hasExternalPatch}
	for _, object := range accepted.Objects {
		if err := s.admit(ctx, object.DeepCopy()); err != nil {
			reason := "the controller's " + err.Error()
			return answer{RefusedBy: "API server", Reason: reason, HasExternalPatch: hasExternalPatch}
		}
	}
	accepted.Lacking = s.lacking
	for _, w := range s.cluster.Spec.Topology.Workers.MachineDeployments {
		accepted.WorkerClasses = append(accepted.WorkerClasses, w.Class)
	}
	for _, w := range s.cluster.Spec.Topology.Workers.MachinePools {
		accepted.WorkerClasses = append(accepted.WorkerClasses, w.Class)
	}
	return accepted
}

func isExternal(patch clusterv1.ClusterClassPatch) bool { return patch.External != nil }

// noClusters stands in for the connections to workload clusters, which a new Cluster does not need.
type noClusters struct{ clustercache.ClusterCache }

func desiredState(ctx context.Context, s *store) (*scope.ClusterState, error) {
	// Like lint, it skips the patches that need a running extension.
	s.class.Spec.Patches = slices.DeleteFunc(s.class.Spec.Patches, isExternal)
	if err := feature.MutableGates.Set("RuntimeSDK=false"); err != nil {
		return nil, err
	}
	generator, err := desiredstate.NewGenerator(s, noClusters{}, nil, nil, nil)
	if err != nil {
		return nil, err
	}
	state := scope.New(s.cluster)
	state.Current.ControlPlane = &scope.ControlPlaneState{}
	state.Blueprint, err = blueprint(s)
	if err != nil {
		return nil, err
	}
	return generator.Generate(ctx, state)
}

// blueprint gathers the class's templates. The controller's function for this is not exported.
func blueprint(s *store) (*scope.ClusterBlueprint, error) {
	var missing []error
	get := func(ref clusterv1.ClusterClassTemplateReference) *unstructured.Unstructured {
		template := s.templates[templateKey{ref.APIVersion, ref.Kind, ref.Name}]
		if template == nil {
			missing = append(missing, fmt.Errorf("there is no %s %s", ref.Kind, ref.Name))
		}
		return template.DeepCopy()
	}
	spec := s.class.Spec
	b := &scope.ClusterBlueprint{
		Topology:                      s.cluster.Spec.Topology,
		ClusterClass:                  s.class,
		InfrastructureClusterTemplate: get(spec.Infrastructure.TemplateRef),
		ControlPlane: &scope.ControlPlaneBlueprint{
			Template:    get(spec.ControlPlane.TemplateRef),
			HealthCheck: spec.ControlPlane.HealthCheck,
		},
		MachineDeployments: map[string]*scope.MachineDeploymentBlueprint{},
		MachinePools:       map[string]*scope.MachinePoolBlueprint{},
	}
	if b.HasControlPlaneInfrastructureMachine() {
		b.ControlPlane.InfrastructureMachineTemplate = get(spec.ControlPlane.MachineInfrastructure.TemplateRef)
	}
	for _, w := range spec.Workers.MachineDeployments {
		b.MachineDeployments[w.Class] = &scope.MachineDeploymentBlueprint{
			Metadata:                      w.Metadata,
			HealthCheck:                   w.HealthCheck,
			BootstrapTemplate:             get(w.Bootstrap.TemplateRef),
			InfrastructureMachineTemplate: get(w.Infrastructure.TemplateRef),
		}
	}
	for _, w := range spec.Workers.MachinePools {
		b.MachinePools[w.Class] = &scope.MachinePoolBlueprint{
			Metadata:                          w.Metadata,
			BootstrapTemplate:                 get(w.Bootstrap.TemplateRef),
			InfrastructureMachinePoolTemplate: get(w.Infrastructure.TemplateRef),
		}
	}
	return b, errors.Join(missing...)
}

func byRole(state *scope.ClusterState) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{
		"infrastructure": state.InfrastructureCluster,
		"controlPlane":   state.ControlPlane.Object,
	}
	if machines := state.ControlPlane.InfrastructureMachineTemplate; machines != nil {
		objects["controlPlane.machineInfrastructure"] = machines
	}
	for name, w := range state.MachineDeployments {
		objects["machineDeployments["+name+"].bootstrap"] = w.BootstrapTemplate
		objects["machineDeployments["+name+"].infrastructure"] = w.InfrastructureMachineTemplate
	}
	for name, w := range state.MachinePools {
		objects["machinePools["+name+"].bootstrap"] = w.BootstrapObject
		objects["machinePools["+name+"].infrastructure"] = w.InfrastructureMachinePoolObject
	}
	return objects
}
