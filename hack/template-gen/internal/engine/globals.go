package engine

import (
	"io"
	"log"
	"runtime"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/loop"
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
