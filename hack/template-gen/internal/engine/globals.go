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

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// maxCopiedBytes bounds the copy operations of one JSON patch, of which each can double an object.
const maxCopiedBytes = 1 << 20

// schema guards kyaml's one OpenAPI schema. Builds that only read it share the lock.
var schema struct {
	sync.RWMutex
	isLoaded bool
}

var setUpKustomize = sync.OnceFunc(func() {
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	log.SetOutput(kustomizeLog{log.Writer()})
})

// withKustomize runs code that calls the library, and turns a crash into an error.
// With alone, no other build runs meanwhile, and run may set another schema.
func withKustomize(graph *source.Graph, alone bool, run func() error) (err error) {
	setUpKustomize()
	defer func() {
		if crash := recover(); crash != nil {
			err = fmt.Errorf("%v", crash)
		}
	}()
	if alone {
		schema.Lock()
		defer schema.Unlock()
		schema.isLoaded = false
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		return run()
	}
	// The library would load the schema in the first merge, while other builds read it.
	for schema.RLock(); !schema.isLoaded && mayMerge(graph); schema.RLock() {
		schema.RUnlock()
		loadSchema()
	}
	defer schema.RUnlock()
	return run()
}

func loadSchema() {
	schema.Lock()
	defer schema.Unlock()
	openapi.Schema()
	schema.isLoaded = true
}

// mayMerge is false for a build that is sure not to need the schema, which takes long to load.
func mayMerge(graph *source.Graph) bool {
	for _, k := range graph.Kustomizations {
		for _, ref := range k.Refs {
			isPatch := ref.Role == source.Patch && ref.Field[0] != "replacements"
			if file := graph.YAML(k, ref); ref.Role == source.Plugin || isPatch && (file == nil || !file.IsList()) {
				return true
			}
		}
	}
	return graph.Contents(graph.Root).HasChart // its values are merged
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
