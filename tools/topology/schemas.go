package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metav1validation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// crdSchema is one version of a CRD, with the API server's validators for it.
type crdSchema struct {
	structural *structural.Structural
	openAPI    validation.SchemaValidator
	rules      func() *cel.Validator
}

type schemas map[schema.GroupVersionKind]crdSchema

// admit fills in an object's defaults and validates it, as the API server does with its CRD.
func (s *store) admit(ctx context.Context, object *unstructured.Unstructured) error {
	crd, isKnown := s.schemas[object.GroupVersionKind()]
	if !isKnown {
		return nil
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, crd.structural)
	defaulting.Default(object.Object, crd.structural)
	if isKubeadm(object) { // their webhooks add defaults first, so the test asks tools/management
		return nil
	}
	options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}
	if unknown := pruning.PruneWithOptions(object.Object, crd.structural, true, options); len(unknown) > 0 {
		return fmt.Errorf("%s has the unknown fields %v", object.GetKind(), unknown)
	}
	errs := validation.ValidateCustomResource(nil, object.Object, crd.openAPI)
	errs = errs.Filter(func(err error) bool {
		problem, _ := errors.AsType[*field.Error](err)
		if problem.Type != field.ErrorTypeRequired || object.GroupVersionKind().Group == clusterv1.GroupVersion.Group {
			return false
		}
		s.lacking = append(s.lacking, problem.Field[strings.LastIndex(problem.Field, ".")+1:])
		return true
	})
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, crd.structural, object.Object)...)
	errs = append(errs, metav1validation.ValidateLabels(object.GetLabels(), nil)...)
	if len(errs) == 0 {
		const costBudget = 10_000_000
		errs, _ = crd.rules().Validate(ctx, nil, crd.structural, object.Object, nil, costBudget)
	}
	if len(errs) > 0 {
		return fmt.Errorf("%s: %w", object.GetKind(), errs.ToAggregate())
	}
	return nil
}

func isKubeadm(object *unstructured.Unstructured) bool {
	return strings.HasPrefix(object.GetKind(), "Kubeadm")
}

func readSchemas(dirs []string) (schemas, error) {
	all := schemas{}
	for _, dir := range dirs {
		files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
		for _, file := range files {
			objects, readErr := readObjects(file)
			err = errors.Join(err, readErr)
			for _, object := range objects {
				err = errors.Join(err, all.add(object))
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (s schemas) add(object *unstructured.Unstructured) error {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd); err != nil {
		return err
	}
	for _, version := range crd.Spec.Versions {
		var props apiextensions.JSONSchemaProps
		toInternal := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps
		if err := toInternal(version.Schema.OpenAPIV3Schema, &props, nil); err != nil {
			return err
		}
		tree, notStructural := structural.NewStructural(&props)
		openAPI, _, err := validation.NewSchemaValidator(&props)
		if err := errors.Join(notStructural, err); err != nil {
			return err
		}
		const costLimit = 1_000_000
		rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(tree, true, costLimit) })
		kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
		s[kind] = crdSchema{structural: tree, openAPI: openAPI, rules: rules}
	}
	return nil
}

func readObjects(file string) (objects []*unstructured.Unstructured, err error) {
	stream, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	for decoder := yaml.NewYAMLToJSONDecoder(stream); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if object != nil && object.Object != nil {
			objects = append(objects, object)
		}
	}
}
