package engine

import (
	"net/http"
	"os"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
)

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
		if null := devNull(); null != nil {
			os.Stderr = null
		}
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
