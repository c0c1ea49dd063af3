package remote

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// LockFile lies in the project root.
const LockFile = "template-gen.lock"

// lockVersion changes with any change that an earlier release would misread.
const lockVersion = 1

// ErrNewerLock marks a lock that this release must neither use nor write over.
var ErrNewerLock = errors.New("the lock is of a later release")

// Lock pins each remote source of a project. A nil Lock is a project without one.
type Lock map[lockKey]Pinned

// lockKey is an address without its credentials. One of Git, File and Chart is set.
type lockKey struct {
	Git    string `yaml:"git,omitempty"`
	Ref    string `yaml:"ref,omitempty"`
	File   string `yaml:"file,omitempty"`
	Chart  string `yaml:"chart,omitempty"`
	Repo   string `yaml:"repo,omitempty"`
	Wanted string `yaml:"wanted,omitempty"` // the chart's version, as the kustomization gives it
	Devel  bool   `yaml:"devel,omitempty"`
}

type lockEntry struct {
	lockKey `yaml:",inline"`
	Commit  string `yaml:"commit,omitempty"`
	Version string `yaml:"version,omitempty"`
	SHA256  string `yaml:"sha256,omitempty"`
}

func (a address) entry() lockKey {
	switch a.kind {
	case gitKind:
		return lockKey{Git: PublicURL(a.url), Ref: a.ref}
	case fileKind:
		return lockKey{File: PublicURL(a.url)}
	}
	return lockKey{Chart: a.chart, Repo: strings.TrimSuffix(PublicURL(a.url), "/"), Wanted: a.ref, Devel: a.devel}
}

func (k lockKey) String() string {
	name := cmp.Or(k.Git, k.File, k.Repo+"/"+k.Chart)
	if ref := cmp.Or(k.Ref, k.Wanted); ref != "" {
		return name + "@" + ref
	}
	return name
}

// ReadLock returns the project's lock, or nil if it has none.
func ReadLock(files *tree.Tree) (Lock, error) {
	const rewrite = "run `template-gen generate --update-lock` to write it again"
	file, err := files.Read(LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, finding.In(LockFile, "cannot be read: %s", finding.Reason(err)).Then("make it a regular file")
	}
	if conflict := manifest.ConflictMarker(LockFile, file.Data); conflict != nil {
		return nil, conflict.Then("resolve the conflict, or %s", rewrite)
	}
	documents, err := manifest.Decode(LockFile, manifest.Clean(file.Data))
	if err != nil {
		return nil, err
	}
	if len(documents) != 1 {
		return nil, finding.In(LockFile, "a lock is one YAML document, and this file has %d", len(documents)).
			Then(rewrite)
	}
	version, _ := strconv.Atoi(manifest.Text(documents[0], "version")) // 0 is no version
	switch {
	case version > lockVersion:
		problem := finding.In(LockFile, "the lock has version %d, and this release reads only version %d",
			version, lockVersion)
		return nil, finding.Tagged(problem.Then("upgrade template-gen"), ErrNewerLock)
	case version != lockVersion:
		return nil, finding.In(LockFile, "the lock has no valid version").Then(rewrite)
	}
	lock := Lock{}
	for _, node := range manifest.Items(manifest.Get(documents[0], "remotes")) {
		if fault := lock.add(node); fault != "" {
			return nil, finding.At(manifest.PosOf(LockFile, node), "%s", fault).Then(rewrite)
		}
	}
	return lock, nil
}

// add reads one entry, or says what is wrong with it.
func (l Lock) add(node *yaml.Node) (fault string) {
	var entry lockEntry
	if node.Decode(&entry) != nil || cmp.Or(entry.Git, entry.File, entry.Chart) == "" {
		return "this entry names no git repository, file or chart"
	}
	at := Pinned{ID: entry.SHA256, Version: entry.Version}
	if entry.Git != "" {
		at = Pinned{ID: entry.Commit}
	}
	earlier, isRepeated := l[entry.lockKey]
	switch {
	case entry.Git != "" && !commitID().MatchString(at.ID):
		return "this entry has no full commit"
	case entry.Git == "" && !sha256ID().MatchString(at.ID):
		return "this entry has no valid sha256"
	case entry.Chart != "" && at.Version == "":
		return "this entry has no version"
	case commitID().MatchString(entry.Ref) && entry.Ref != at.ID:
		return "this entry's ref is a commit, and its commit is another"
	case isRepeated && earlier != at:
		return "an earlier entry pins the same source to other content"
	}
	l[entry.lockKey] = at
	return ""
}

func (l Lock) sortedKeys() []lockKey {
	return slices.SortedFunc(maps.Keys(l), func(a, b lockKey) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(fmt.Sprintf("%#v", a), fmt.Sprintf("%#v", b)))
	})
}

// Text is the content of the lock's file.
func (l Lock) Text() []byte {
	file := struct {
		Version int
		Remotes []lockEntry
	}{Version: lockVersion}
	for _, key := range l.sortedKeys() {
		entry := lockEntry{lockKey: key, Version: l[key].Version, SHA256: l[key].ID}
		if key.Git != "" {
			entry = lockEntry{lockKey: key, Commit: l[key].ID}
		}
		file.Remotes = append(file.Remotes, entry)
	}
	text := bytes.NewBufferString("# Written by `template-gen generate --update-lock`. Commit this file.\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	_ = encoder.Encode(file) // it has only strings, numbers and booleans
	return text.Bytes()
}

// With returns a lock that has the entries of both. Those of newer win.
func (l Lock) With(newer Lock) Lock {
	both := Lock{}
	maps.Copy(both, l)
	maps.Copy(both, newer)
	return both
}

// Change is one entry that differs between two locks.
type Change struct {
	Remote   string
	From, To Pinned
}

// Pinned is what a lock has for a source. It is zero if the lock lacks the source.
type Pinned struct {
	ID      string // a commit or a SHA-256
	Version string // of a chart
}

// ChangesTo lists what a newer lock adds, moves and drops.
func (l Lock) ChangesTo(newer Lock) (changes []Change) {
	for _, key := range l.With(newer).sortedKeys() {
		if l[key] != newer[key] {
			changes = append(changes, Change{key.String(), l[key], newer[key]})
		}
	}
	return changes
}
