package engine

import (
	"fmt"
	"io"
	"log"
	"runtime"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
)

// maxCopiedBytes bounds the copy operations of one JSON patch, of which each can double an object.
const maxCopiedBytes = 1 << 20

// schemaNeed is what a build needs of kyaml's one OpenAPI schema. Each level serves those before it.
type schemaNeed int

const (
	notSetUp      schemaNeed = iota
	commonSchema             // enough for custom resources and the common built-in kinds
	builtInSchema            // takes tens of milliseconds to load
	ownSchema                // the build may set another, so it runs alone
)

// schema guards it. Builds that only read it share the lock.
var schema struct {
	sync.RWMutex
	has schemaNeed
}

var setUpKustomize = sync.OnceFunc(func() {
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	log.SetOutput(kustomizeLog{log.Writer()})
})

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
	for schema.RLock(); schema.has < need; schema.RLock() {
		schema.RUnlock()
		setUpSchema(need)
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
	if openapi.ResetOpenAPI(); need == commonSchema {
		openapi.SuppressBuiltInSchemaUse()
		openapi.AddDefinitions(fields.CommonSchema())
	}
	openapi.Schema()
	schema.has = need
}

// kustomizeLog drops the lines that kustomize's filters log, and turns their
// log.Fatal into a panic before it ends the process. Other lines pass.
type kustomizeLog struct{ others io.Writer }

func (l kustomizeLog) Write(line []byte) (int, error) {
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	isFatal := false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		isFatal = isFatal || strings.HasPrefix(frame.Function, "log.Fatal")
		if strings.HasPrefix(frame.Function, "sigs.k8s.io/kustomize/") {
			if isFatal {
				panic(strings.TrimSpace(strings.TrimLeft(string(line), "0123456789/: "))) // without the time
			}
			return len(line), nil
		}
	}
	return l.others.Write(line)
}
