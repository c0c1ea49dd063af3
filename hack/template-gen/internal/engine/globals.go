package engine

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"os"
	"runtime"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

// setUpKustomize makes the process-wide settings that both the loop and krusty need.
var setUpKustomize = sync.OnceFunc(func() {
	jsonpatch.AccumulatedCopySizeLimit = loop.MaxPatchCopyBytes
	log.SetOutput(kustomizeLog{log.Writer()})
})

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

// confined holds what the process had before the krusty builds that are running now.
var confined struct {
	sync.Mutex
	builds    int
	stderr    *os.File
	transport http.RoundTripper
}

// confineKrusty takes over the process-wide ways in which krusty prints and connects,
// until the last build that runs at the same time calls release. A build that may
// connect runs alone.
func confineKrusty(mayConnect bool) (release func()) {
	confined.Lock()
	defer confined.Unlock()
	confined.builds++
	if confined.builds == 1 {
		confined.stderr, confined.transport = os.Stderr, http.DefaultTransport
		// krusty prints deprecation warnings there, without their file. Package source reports them.
		os.Stderr = cmp.Or(devNull(), os.Stderr)
		if !mayConnect {
			http.DefaultTransport = refusingTransport{}
		}
	}
	return func() {
		confined.Lock()
		defer confined.Unlock()
		confined.builds--
		if confined.builds == 0 {
			os.Stderr, http.DefaultTransport = confined.stderr, confined.transport
		}
	}
}

var devNull = sync.OnceValue(func() *os.File {
	null, _ := os.OpenFile(os.DevNull, os.O_WRONLY, 0) // without it the warnings are shown twice
	return null
})

// refusingTransport stops a URL that a patch writes into a plugin's config during the build.
type refusingTransport struct{}

func (refusingTransport) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, source.ErrRemote
}
