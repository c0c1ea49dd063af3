package engine

import (
	"fmt"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
)

// schemaNeed is what a build needs of kyaml's one OpenAPI schema. Each level serves those before it.
type schemaNeed int

const (
	notSetUp      schemaNeed = iota
	commonSchema             // enough for custom resources and the common built-in kinds
	builtInSchema            // takes tens of milliseconds to load
	ownSchema                // the build may set another, so it runs alone
)

// schema says how much of the OpenAPI schema is loaded. Builds that only read it share the lock.
var schema struct {
	sync.RWMutex
	has schemaNeed
}

// withKustomize runs code that calls the library, and turns a crash into an error.
func withKustomize(need schemaNeed, run func(has schemaNeed) error) (err error) {
	setUpKustomize()
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%v", crash)
		}
	}()
	if need == ownSchema {
		schema.Lock()
		defer schema.Unlock()
		openapi.ResetOpenAPI()
		schema.has = notSetUp
		return run(need)
	}
	schema.RLock()
	for schema.has < need { // a build with its own schema may reset it again before the lock is back
		schema.RUnlock()
		setUpSchema(need)
		schema.RLock()
	}
	defer schema.RUnlock()
	return run(schema.has)
}

// setUpSchema does now what the library would do in the first merge, while other builds read the schema.
func setUpSchema(need schemaNeed) {
	schema.Lock()
	defer schema.Unlock()
	if schema.has >= need {
		return
	}
	openapi.ResetOpenAPI()
	if need == commonSchema {
		openapi.SuppressBuiltInSchemaUse()
		openapi.AddDefinitions(fields.CommonSchema())
	}
	openapi.Schema()
	schema.has = need
}

// SchemaOf returns kustomize's schema of a built-in kind, or nil for any other kind.
// Ask here and not kyaml, whose global schema may hold only the common kinds.
func SchemaOf(apiVersion, kind string) (found *openapi.ResourceSchema) {
	if loop.IsBuiltInVersion(apiVersion) {
		_ = withKustomize(builtInSchema, func(schemaNeed) error { // a lookup cannot fail
			found = openapi.SchemaForResourceType(kyaml.TypeMeta{APIVersion: apiVersion, Kind: kind})
			return nil
		})
	}
	return found
}
