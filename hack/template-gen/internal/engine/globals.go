package engine

import (
	"errors"
	"log"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// maxCopiedBytes bounds the copy operations of one JSON patch, of which each can double an object.
const maxCopiedBytes = 1 << 20

var (
	// kustomizeGlobals guards kyaml's one OpenAPI schema. Builds that leave it alone share the lock.
	kustomizeGlobals sync.RWMutex
	remoteAllowed    atomic.Bool
)

// confineKustomize takes over the process-wide ways in which the library speaks
// and connects. Callers that write to stderr must have kept os.Stderr before.
var confineKustomize = sync.OnceFunc(func() {
	// Deprecation warnings go straight there, without their file. Package source reports them.
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = null
	}
	jsonpatch.AccumulatedCopySizeLimit = maxCopiedBytes
	log.SetFlags(0)
	log.SetOutput(fatalToPanic{})
	http.DefaultTransport = gatedTransport{http.DefaultTransport}
})

// withKustomize runs code that calls the library, and turns a crash into an error.
func withKustomize(graphs []*source.Graph, options Options, run func() error) (err error) {
	confineKustomize()
	defer func() {
		if crash := recover(); crash != nil {
			err = explainCrash(graphs[0], crash)
		}
	}()
	// A remote base may bring a schema that cannot be seen from here.
	if options.Remote || slices.ContainsFunc(graphs, func(g *source.Graph) bool { return slices.ContainsFunc(g.Kustomizations, hasSchema) }) {
		kustomizeGlobals.Lock()
		defer kustomizeGlobals.Unlock()
		openapi.ResetOpenAPI()
		defer openapi.ResetOpenAPI()
		remoteAllowed.Store(options.Remote)
		defer remoteAllowed.Store(false)
		return run()
	}
	kustomizeGlobals.RLock()
	defer kustomizeGlobals.RUnlock()
	openapi.Schema() // its lazy set-up races with readers, so it is done before any
	return run()
}

func hasSchema(k *source.Kustomization) bool { return len(k.Spec.OpenAPI) > 0 }

func explainCrash(graph *source.Graph, crash any) error {
	reason := "it crashed"
	switch crash := crash.(type) {
	case error:
		reason = graph.Reason(crash)
	case string:
		reason = graph.Reason(errors.New(crash))
	}
	if i := slices.IndexFunc(graph.Kustomizations, hasSchema); i >= 0 && strings.Contains(reason, "schema") {
		return finding.At(graph.Kustomizations[i].Pos("openapi"), "kustomize cannot use this schema: %s", reason).Then("name a valid OpenAPI v2 document")
	}
	return finding.At(graph.Root.Pos(), "kustomize gave up on these sources: %s", reason).
		Then("look for a field of the wrong type in what changed last")
}

// fatalToPanic drops the library's log lines, and stops log.Fatal before it exits.
type fatalToPanic struct{}

func (fatalToPanic) Write(line []byte) (int, error) {
	callers := make([]uintptr, 8)
	frames := runtime.CallersFrames(callers[:runtime.Callers(1, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.HasPrefix(frame.Function, "log.Fatal") {
			panic(strings.TrimSpace(string(line)))
		}
	}
	return len(line), nil
}

var errRemote = errors.New("the target has no remote: true")

// gatedTransport stops the URL that no inspection can see: one that a patch
// writes into a plugin's config during the build.
type gatedTransport struct{ http.RoundTripper }

func (t gatedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !remoteAllowed.Load() {
		return nil, errRemote
	}
	return t.RoundTripper.RoundTrip(request)
}
