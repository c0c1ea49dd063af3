// Command convert is the oracle for `template-gen convert`: it asks Cluster API's own
// conversion functions. Only tests run it.
//
//	convert specs            reads YAML on stdin, and prints each Cluster API object's v1beta2 spec as a line of JSON
//	convert generate COUNT   prints COUNT random v1beta1 objects of each kind, the same in every run
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	bootstrap "sigs.k8s.io/cluster-api/bootstrap/kubeadm/webhooks/conversion"
	controlplane "sigs.k8s.io/cluster-api/controlplane/kubeadm/webhooks/conversion"
	core "sigs.k8s.io/cluster-api/core/webhooks/conversion"
)

// kind is one kind that Cluster API converts.
type kind struct {
	group string
	old   reflect.Type
	read  func(document []byte, isOld bool) (hub any, err error)
}

func kindOf[Old, Hub any](group string, convert func(context.Context, *Old, *Hub) error) kind {
	return kind{group, reflect.TypeFor[Old](), func(document []byte, isOld bool) (any, error) {
		old, hub := new(Old), new(Hub)
		var err error
		if isOld {
			err = errors.Join(yaml.Unmarshal(document, old), convert(context.Background(), old, hub))
		} else {
			err = yaml.UnmarshalStrict(document, hub)
		}
		if err != nil {
			return nil, err
		}
		return settled(hub)
	}}
}

// settled writes and reads an object until that changes nothing. Go writes a struct that
// holds only an empty map as {}, and leaves it out the next time.
func settled[Hub any](hub *Hub) (*Hub, error) {
	for {
		next := new(Hub)
		text, err := json.Marshal(hub)
		if err := errors.Join(err, json.Unmarshal(text, next)); err != nil || reflect.DeepEqual(hub, next) {
			return next, err
		}
		hub = next
	}
}

var kinds = []kind{
	kindOf("addons.cluster.x-k8s.io", core.ConvertClusterResourceSetV1Beta1ToHub),
	kindOf("addons.cluster.x-k8s.io", core.ConvertClusterResourceSetBindingV1Beta1ToHub),
	kindOf("bootstrap.cluster.x-k8s.io", bootstrap.ConvertKubeadmConfigV1Beta1ToHub),
	kindOf("bootstrap.cluster.x-k8s.io", bootstrap.ConvertKubeadmConfigTemplateV1Beta1ToHub),
	kindOf("controlplane.cluster.x-k8s.io", controlplane.ConvertKubeadmControlPlaneV1Beta1ToHub),
	kindOf("controlplane.cluster.x-k8s.io", controlplane.ConvertKubeadmControlPlaneTemplateV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertClusterV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertClusterClassV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachineV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachineDeploymentV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachineDrainRuleV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachineHealthCheckV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachinePoolV1Beta1ToHub),
	kindOf("cluster.x-k8s.io", core.ConvertMachineSetV1Beta1ToHub),
	kindOf("ipam.cluster.x-k8s.io", core.ConvertIPAddressV1Beta1ToHub),
	kindOf("ipam.cluster.x-k8s.io", core.ConvertIPAddressClaimV1Beta1ToHub),
}

func main() {
	err := errors.New("usage: convert specs | convert generate COUNT")
	if len(os.Args) == 2 && os.Args[1] == "specs" {
		err = printSpecs()
	} else if len(os.Args) == 3 && os.Args[1] == "generate" {
		var count int
		if count, err = strconv.Atoi(os.Args[2]); err == nil {
			err = printObjects(count)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// line is what specs prints for one object.
type line struct {
	Kind, Name, Version string
	Spec                any
	Error               string
}

func printSpecs() error {
	documents, out := yaml.NewYAMLReader(bufio.NewReader(os.Stdin)), json.NewEncoder(os.Stdout)
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var object metav1.PartialObjectMetadata
		if err := errors.Join(err, yaml.Unmarshal(document, &object)); err != nil {
			return err
		}
		for _, k := range kinds {
			if gvk := object.GroupVersionKind(); gvk.Group == k.group && gvk.Kind == k.old.Name() {
				result := line{Kind: gvk.Kind, Name: object.Name, Version: gvk.Version}
				if hub, err := k.read(document, gvk.Version == "v1beta1"); err != nil {
					result.Error = err.Error()
				} else {
					result.Spec = reflect.ValueOf(hub).Elem().FieldByName("Spec").Addr().Interface()
				}
				if err := out.Encode(result); err != nil {
					return err
				}
			}
		}
	}
}
