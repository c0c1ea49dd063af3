package server

import (
	"reflect"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// checkMetadata checks an object's metadata, which the API server does whatever the CRD says.
// name is nil where the kind's rule for names is not known.
func (r *run) checkMetadata(object partial.Field, name *partial.Format, needsName bool) {
	metadata := object.Get("metadata")
	if metadata.Value != nil {
		schema, empties := schemaOfType(reflect.TypeFor[meta.ObjectMeta]()), r.empties
		r.empties = emptyIsRefused
		r.decode(schema, metadata, false)
		r.validate(schema, metadata, false)
		r.empties = empties
	}
	r.addUnlessReported(func() {
		if needsName && metadata.Get("generateName").IsEmpty() {
			metadata.Need("name")
		}
		if field := metadata.Get("name"); name != nil && field.IsSet() {
			field.Must(*name)
		}
		if field := metadata.Get("generateName"); name != nil && field.IsSet() {
			prefix := *name
			prefix.Valid = func(text string) bool { return name.Valid(text + "a") }
			field.Must(prefix)
		}
		if field := metadata.Get("namespace"); field.IsSet() {
			field.Must(partial.ShortName)
		}
		metadata.CheckLabelsAndAnnotations()
		for _, finalizer := range metadata.Get("finalizers").Items() {
			finalizer.Must(partial.LabelKey)
		}
	})
}
