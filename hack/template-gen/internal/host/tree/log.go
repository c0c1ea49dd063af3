package tree

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	opStat  = 's'
	opRead  = 'r'
	opList  = 'l'
	opFetch = 'f'
)

// Access is one question that was put to a tree, and a fingerprint of its answer.
type Access struct {
	Op     byte
	Name   string
	Answer string
}

// Accesses are the questions of one build, in the order of asking.
type Accesses []Access

// Log collects the accesses of one goroutine.
type Log struct {
	Accesses Accesses
	seen     map[Access]bool
}

// Recording returns a view of the tree, and the log of all that is asked of that view.
func (t *Tree) Recording() (*Tree, *Log) {
	view := *t
	view.log = &Log{seen: map[Access]bool{}}
	return &view, view.log
}

func (l *Log) add(op byte, name string, answer func() string) {
	if l == nil || l.seen[Access{Op: op, Name: name}] {
		return
	}
	l.seen[Access{Op: op, Name: name}] = true
	l.Accesses = append(l.Accesses, Access{Op: op, Name: name, Answer: answer()})
}

// Unchanged reports whether the tree still gives each recorded answer. It stops at
// the first that differs, so it reads nothing that a fresh build would not.
func (t *Tree) Unchanged(recorded Accesses) bool {
	for _, access := range recorded {
		if IsRemote(access.Name) { // an earlier fetch has the pin of its content
			continue
		}
		var answer string
		switch access.Op {
		case opFetch:
			remote, err := t.fetch(access.Name)
			answer = remote.fingerprint(err)
		case opStat:
			found, err := t.resolve(access.Name)
			answer = Entry{Path: found.name, IsDir: found.mode.IsDir()}.fingerprint(err)
		case opRead:
			file, err := t.read(access.Name)
			answer = file.fingerprint(err)
		case opList:
			names, err := t.list(access.Name)
			answer = fingerprint(strings.Join(names, "/"), err)
		}
		if answer != access.Answer {
			return false
		}
	}
	return true
}

// Files returns the sorted names of the project's files that were read. A file
// that was reached through a symbolic link is there under both names.
func (a Accesses) Files() []string {
	var names []string
	for _, access := range a {
		if access.Op == opRead && access.succeeded() && !IsRemote(access.Name) {
			names = append(names, access.Name, access.Answer[1+len(Digest{}):])
		}
	}
	return slice.Unique(names)
}

// Listed returns the project's directories whose listing was read.
func (a Accesses) Listed() []string {
	var names []string
	for _, access := range a {
		if access.Op == opList && access.succeeded() && !IsRemote(access.Name) {
			names = append(names, access.Name)
		}
	}
	return names
}

// Remotes returns the remote sources that were fetched, each once.
func (a Accesses) Remotes() (remotes []Remote) {
	for _, access := range a {
		if access.Op != opFetch || !access.succeeded() {
			continue
		}
		var remote Remote
		if json.Unmarshal([]byte(access.Answer[1:]), &remote) == nil && !slices.Contains(remotes, remote) {
			remotes = append(remotes, remote)
		}
	}
	return remotes
}

// WithoutHistory returns a name that could not be read because of ErrNoHistory, and that error's text.
func (a Accesses) WithoutHistory() (name, reason string) {
	for _, access := range a {
		if strings.HasPrefix(access.Answer, fingerprint("", ErrNoHistory)) {
			return access.Name, access.Answer[1:]
		}
	}
	return "", ""
}

func (a Access) succeeded() bool { return strings.HasPrefix(a.Answer, "+") }

func fingerprint(answer string, err error) string {
	if err != nil {
		return "-" + err.Error()
	}
	return "+" + answer
}

func (e Entry) fingerprint(err error) string {
	if e.IsDir {
		return fingerprint(e.Path+"/", err)
	}
	return fingerprint(e.Path, err)
}

func (f *File) fingerprint(err error) string {
	if err != nil {
		return fingerprint("", err)
	}
	return fingerprint(string(f.Digest[:])+f.Path, nil)
}

func (r Remote) fingerprint(err error) string {
	text, _ := json.Marshal(r) // it has only strings and booleans
	return fingerprint(string(text), err)
}
