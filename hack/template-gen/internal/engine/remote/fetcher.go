package remote

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Store keeps fetched content between runs. What it loads is whole, or nil.
type Store interface {
	Load(key string) []byte
	Save(key string, data []byte)
}

// Fetcher asks each server once where an address points, and gets each content once. It
// is safe for concurrent use.
type Fetcher struct {
	store   Store
	offline bool
	client  func() *http.Client

	pins     memo.Map[address, pin]
	contents memo.Map[contentKey, []byte]
}

// contentKey has the credentials, so that wrong ones fail only the source that has them.
type contentKey struct{ url, stored string }

// NewFetcher returns the fetcher for one run. If offline is set, it has only what is in the store.
func NewFetcher(store Store, offline bool) *Fetcher {
	return &Fetcher{store: store, offline: offline, client: sync.OnceValue(newClient)}
}

// latest asks where a source points now.
func (f *Fetcher) latest(ctx context.Context, s source) (pin, error) {
	if s.isCommit() {
		return pinAt(s.ref, ""), nil
	}
	if f.offline {
		return pin{}, finding.New("%s is remote, and --no-exec forbids asking its server what it holds", s).
			Then("pin it with `template-gen generate --update-lock`, or run without --no-exec if you trust this config")
	}
	return f.pins.Get(s.address, func() (pin, error) {
		if s.kind == gitKind {
			return child.InScratch(func(dir string) (pin, error) { return findRef(ctx, dir, s) })
		}
		// Only the content itself says what a file or a chart is now.
		got, err := f.download(ctx, s, pin{})
		if err == nil {
			_, err = f.cached(s, got.pin, func() ([]byte, error) { return got.data, nil })
		}
		return got.pin, err
	})
}

// content returns a file, or a zip archive of a repository or a chart.
func (f *Fetcher) content(ctx context.Context, s source, at pin) ([]byte, error) {
	return f.cached(s, at, func() ([]byte, error) {
		if f.offline {
			return nil, finding.New("%s is not in the cache, and --no-exec forbids fetching it", s).
				Then("run once without --no-exec if you trust this config")
		}
		got, err := f.download(ctx, s, at)
		if err == nil && got.ID != at.ID {
			return nil, finding.New("the content of %s does not match %s", s, LockFile).Then(acceptChange).
				Noting(finding.Pos{}, "the lock has the SHA-256 %s", at.ID).
				Noting(finding.Pos{}, "the server gave %s", got.ID)
		}
		return got.data, err
	})
}

func (f *Fetcher) cached(s source, at pin, fetch func() ([]byte, error)) ([]byte, error) {
	key := fmt.Sprintf("%d %q %q %t %s", s.kind, PublicURL(s.url), s.chart, s.submodules, at.ID)
	return f.contents.Get(contentKey{s.url, key}, func() ([]byte, error) {
		if data := f.store.Load(key); data != nil {
			return data, nil
		}
		data, err := fetch()
		if err == nil {
			f.store.Save(key, data)
		}
		return data, err
	})
}

// download is what a server gave.
type download struct {
	pin
	data []byte
}

// download gets what is wanted, or for a file or a chart without a pin, the latest. It works
// outside the cache, so that a fetch that is cut short leaves nothing there.
func (f *Fetcher) download(ctx context.Context, s source, wanted pin) (download, error) {
	if s.kind == fileKind {
		return getFile(ctx, f.client(), s)
	}
	return child.InScratch(func(dir string) (download, error) {
		if s.kind == chartKind {
			return pullChart(ctx, dir, s, wanted)
		}
		return checkOut(ctx, dir, s, wanted)
	})
}
