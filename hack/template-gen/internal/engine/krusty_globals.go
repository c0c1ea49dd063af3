package engine

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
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
// connect runs alone, and check sees each file that it fetches.
func confineKrusty(mayConnect bool, check func(name string, data []byte) error) (release func()) {
	confined.Lock()
	defer confined.Unlock()
	confined.builds++
	if confined.builds == 1 {
		confined.stderr, confined.transport = os.Stderr, http.DefaultTransport
		// krusty prints deprecation warnings there, without their file. Package source reports them.
		if null := devNull(); null != nil {
			os.Stderr = null
		}
		http.DefaultTransport = refusingTransport{}
		if mayConnect {
			http.DefaultTransport = checkingTransport{confined.transport, check}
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

// checkingTransport holds a fetched file to the same limits as a local one.
type checkingTransport struct {
	http.RoundTripper
	check func(name string, data []byte) error
}

func (t checkingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, tree.MaxFileSize+1))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	if err := t.check(secret.WithoutCredentials(request.URL.String()), data); err != nil {
		// After an error, krusty would try the URL as a git repository. After a status it does not.
		response.StatusCode, data = http.StatusUnprocessableEntity, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(data))
	return response, nil
}
