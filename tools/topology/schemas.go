package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type schemas map[schema.GroupVersionKind]*structural.Structural

func (s schemas) applyDefaults(object *unstructured.Unstructured) {
	if found := s[object.GroupVersionKind()]; found != nil {
		defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, found)
		defaulting.Default(object.Object, found)
	}
}

func readSchemas(dir string) (schemas, error) {
	all := schemas{}
	if dir == "" {
		return all, nil
	}
	return all, filepath.WalkDir(dir+"/", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".yaml" {
			return err
		}
		objects, err := readObjects(file)
		for _, object := range objects {
			err = errors.Join(err, all.add(object))
		}
		return err
	})
}

func (s schemas) add(object *unstructured.Unstructured) error {
	var crd apiextensionsv1.CustomResourceDefinition
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd)
	for _, version := range crd.Spec.Versions {
		var props apiextensions.JSONSchemaProps
		if err == nil {
			err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &props, nil)
		}
		if err == nil {
			s[schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}], err = structural.NewStructural(&props)
		}
	}
	return err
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
