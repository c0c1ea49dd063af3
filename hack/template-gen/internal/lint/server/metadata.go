package server

import (
	"reflect"
	"strings"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// checkMetadata checks an object's metadata, which the API server does whatever the CRD says.
// name is nil where the kind's rule for names is not known.
func (r *run) checkMetadata(object partial.Field, name *partial.Format, needsName bool) {
	metadata := object.Get("metadata")
	if metadata.Value != nil {
		schema := schemaOfType(reflect.TypeFor[meta.ObjectMeta]())
		r.decode(schema, metadata, false)
		r.validate(schema, metadata, false)
	}
	r.addUnlessReported(func() {
		if needsName && metadata.Get("generateName").IsEmpty() && !r.hasErrorWithin(metadata.Get("name").Path) {
			metadata.Need("name")
		}
		if name != nil {
			prefix := *name
			prefix.Valid = func(text string) bool { return name.Valid(text + "a") }
			metadata.Get("name").MustIfSet(*name)
			metadata.Get("generateName").MustIfSet(prefix)
		}
		metadata.Get("namespace").MustIfSet(partial.ShortName)
		metadata.CheckLabelsAndAnnotations()
		for _, finalizer := range metadata.Get("finalizers").Items() {
			finalizer.Must(partial.LabelKey)
		}
	})
}

var kindName = partial.Format{
	Name: "a valid kind", Next: "use letters and digits, starting with a letter",
	Valid: func(kind string) bool { return len(validation.IsDNS1035Label(strings.ToLower(kind))) == 0 },
}

// checkEmbedded checks an object within another, which its schema marks with x-kubernetes-embedded-resource.
func (r *run) checkEmbedded(object partial.Field) {
	r.addUnlessReported(func() {
		object.Need("apiVersion", "kind")
		for _, field := range []partial.Field{object.Get("apiVersion"), object.Get("kind")} {
			if field.Value != nil {
				(&validator{run: r, at: field, schema: spec.StringProperty()}).Validate(nil)
			}
		}
		object.Get("kind").MustIfSet(kindName)
	})
	r.checkMetadata(object, &partial.PathName, false)
}
