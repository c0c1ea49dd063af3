package remote

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Mode says how a Resolver uses the lock.
type Mode int

const (
	// Locked goes by the lock, if there is one.
	Locked Mode = iota
	// Updating asks the servers, for a new lock.
	Updating
	// Unmoved is Locked, but fails if a server has moved on. It is for a build in which
	// kustomize's library fetches the files and repositories again.
	Unmoved
)

// Resolver gives one state of a project its remote sources. It is safe for concurrent use.
type Resolver struct {
	fetcher *Fetcher
	lock    func() (Lock, error)
	mode    Mode
	answers memo.Map[string, tree.Remote]
	mounts  memo.Map[string, *tree.Mount]

	mu    sync.Mutex
	named map[string]namedSource // by root
	names map[string]string      // by URL, as it is written
	used  Lock
}

type namedSource struct {
	source
	at  pin
	pos finding.Pos // the first place that names it
}

func (s namedSource) name() string { return path.Join(s.root(s.at), s.dir) }

// NewResolver reads the lock only once a remote source is needed.
func NewResolver(fetcher *Fetcher, mode Mode, readLock func() (Lock, error)) *Resolver {
	return &Resolver{
		fetcher: fetcher, mode: mode, lock: sync.OnceValues(readLock),
		named: map[string]namedSource{}, names: map[string]string{}, used: Lock{},
	}
}

// Used is a lock of the sources that were asked for so far.
func (r *Resolver) Used() Lock {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.used.With(nil)
}

// NamedAt returns a place in the project that leads to the source of a remote file.
func (r *Resolver) NamedAt(name string) finding.Pos {
	r.mu.Lock()
	defer r.mu.Unlock()
	pos := finding.Pos{File: name}
	for range len(r.named) { // sources may name each other
		if tree.IsRemote(pos.File) {
			root, _ := tree.SplitRemote(pos.File)
			pos = r.named[root].pos
		}
	}
	if tree.IsRemote(pos.File) {
		return finding.Pos{}
	}
	return pos
}

// NameOf returns the name in the tree of a URL that was resolved, or "". It fetches nothing.
func (r *Resolver) NameOf(url string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.names[url]
}

// In returns the resolver as a tree uses it. ctx ends its fetches.
func (r *Resolver) In(ctx context.Context) tree.Remotes { return view{r, ctx} }

type view struct {
	*Resolver
	ctx context.Context
}

func (v view) Locks(text string) bool {
	var request Request
	lock, _ := v.lock() // Resolve reports an error
	return json.Unmarshal([]byte(text), &request) == nil && slices.ContainsFunc(request.candidates(), lock.has)
}

func (l Lock) has(s source) bool { return l[s.entry()].ID != "" }

func (v view) Resolve(text string) (tree.Remote, error) {
	return v.answers.Get(text, func() (tree.Remote, error) {
		var request Request
		if err := json.Unmarshal([]byte(text), &request); err != nil {
			return tree.Remote{}, err
		}
		lock, err := v.lock()
		if err != nil {
			return tree.Remote{}, err
		}
		isLocked := lock != nil && v.mode != Updating
		found := namedSource{pos: request.Pos}
		if isLocked {
			found.source, found.at, err = v.fromLock(request, lock)
		} else {
			found.source, found.at, err = v.fromServer(request)
		}
		if err != nil {
			return tree.Remote{}, err
		}
		return tree.Remote{
			Name: found.name(), Pin: found.at.ID, Floats: found.at.floats,
			IsLocked: isLocked, IsCommit: found.isCommit(),
		}, v.note(request.URL, found)
	})
}

// likeliest is the index of the candidate that an error should be about.
func (r Request) likeliest(candidates []source) int {
	wanted := gitKind
	if r.hasFileExtension() {
		wanted = fileKind
	}
	return max(0, slices.IndexFunc(candidates, func(s source) bool { return s.kind == wanted }))
}

func (v view) fromLock(request Request, lock Lock) (source, pin, error) {
	candidates := request.candidates()
	i := slices.IndexFunc(candidates, lock.has)
	if i < 0 {
		return source{}, pin{}, finding.New("%s is not in %s", candidates[request.likeliest(candidates)], LockFile).
			Then("run `template-gen generate --update-lock`")
	}
	s, at := candidates[i], pin{Pinned: lock[candidates[i].entry()]}
	if v.mode != Unmoved || s.kind == chartKind {
		return s, at, nil
	}
	now, err := v.fetcher.latest(v.ctx, s)
	if err == nil && now.ID != at.ID {
		err = finding.New("%s has moved since it was locked, and under --reference kustomize fetches it again", s).
			Then("run without --reference, or update the lock")
	}
	return s, at, err
}

func (v view) fromServer(request Request) (source, pin, error) {
	candidates := request.candidates()
	errs := make([]error, len(candidates))
	for i, s := range candidates {
		at, err := v.fetcher.latest(v.ctx, s)
		if err == nil && len(candidates) > 1 {
			err = v.confirm(request, s, at)
		}
		if err == nil {
			return s, at, nil
		}
		errs[i] = err
	}
	return source{}, pin{}, errs[request.likeliest(candidates)]
}

// confirm checks one of two candidates. A server may answer the URL of a repository with a web page.
func (v view) confirm(request Request, s source, at pin) error {
	if s.kind == gitKind && !s.isCommit() { // it has answered as a repository
		return nil
	}
	data, err := v.fetcher.content(v.ctx, s, at)
	if err != nil || s.kind == gitKind || request.hasFileExtension() {
		return err
	}
	if err := manifest.CheckLimits(s.String(), data); err != nil {
		return err
	}
	_, err = resource.NewFactory(nil).SliceFromBytes(data)
	return err // never shown, since a repository is likelier
}

// note makes a source known to Open, NameOf and Used.
func (r *Resolver) note(url string, found namedSource) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	root := found.root(found.at)
	earlier, isKnown := r.named[root]
	if isKnown && earlier.at.ID != found.at.ID {
		return finding.New("%s gave two different contents in one run", found.address).
			Then("run again, and use the same credentials wherever it is named")
	}
	if !isKnown || isBetterPlace(found.pos, earlier.pos) {
		r.named[root] = found
	}
	r.names[url] = found.name()
	r.used[found.entry()] = found.at.Pinned
	return nil
}

// isBetterPlace prefers the project's own files, and does not depend on the order of the builds.
func isBetterPlace(a, b finding.Pos) bool {
	if tree.IsRemote(a.File) != tree.IsRemote(b.File) {
		return tree.IsRemote(b.File)
	}
	return a.Compare(b) < 0
}

func (v view) Open(root string) (*tree.Mount, error) {
	v.mu.Lock()
	found, isKnown := v.named[root]
	v.mu.Unlock()
	if !isKnown {
		return nil, fs.ErrNotExist
	}
	return v.mounts.Get(root, func() (*tree.Mount, error) {
		data, err := v.fetcher.content(v.ctx, found.source, found.at)
		if err != nil {
			return nil, err
		}
		if found.kind == fileKind {
			return tree.MountFile(root, data), nil
		}
		files, err := unpack(data)
		return tree.MountDir(root, files), err
	})
}
