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

// record notes a question in the log, if there is one. The tree remembers its answers, so asking again costs little.
func (t *Tree) record(op byte, name string) {
	question := Access{Op: op, Name: name}
	if t.log == nil || t.log.seen[question] {
		return
	}
	t.log.seen[question] = true
	question.Answer = fingerprint(t.answer(op, name))
	t.log.Accesses = append(t.log.Accesses, question)
}

// answer is all that a build can learn from one question.
func (t *Tree) answer(op byte, name string) (string, error) {
	switch op {
	case opFetch:
		remote, err := t.fetch(name)
		text, _ := json.Marshal(remote) // it has only strings and booleans
		return string(text), err
	case opStat:
		found, err := t.resolve(name)
		if found.mode.IsDir() {
			return found.name + "/", err
		}
		return found.name, err
	case opList:
		names, err := t.list(name)
		return strings.Join(names, "/"), err
	}
	file, err := t.read(name)
	if err != nil {
		return "", err
	}
	return string(file.Digest[:]) + file.Path, nil
}

// Unchanged reports whether the tree still gives each recorded answer. It stops at
// the first that differs, so it reads nothing that a fresh build would not.
func (t *Tree) Unchanged(recorded Accesses) bool {
	return slice.All(recorded, func(access Access) bool {
		// An earlier fetch has the pin of a remote file's content.
		return IsRemote(access.Name) || fingerprint(t.answer(access.Op, access.Name)) == access.Answer
	})
}

// answered returns the questions of one kind about the project that got an answer, without its sign.
func (a Accesses) answered(op byte) (found Accesses) {
	for _, access := range a {
		answer, succeeded := strings.CutPrefix(access.Answer, "+")
		if succeeded && access.Op == op && !IsRemote(access.Name) {
			found = append(found, Access{op, access.Name, answer})
		}
	}
	return found
}

// Files returns the sorted names of the project's files that were read. A file
// that was reached through a symbolic link is there under both names.
func (a Accesses) Files() []string {
	var names []string
	for _, read := range a.answered(opRead) {
		names = append(names, read.Name, read.Answer[len(Digest{}):])
	}
	return slice.Unique(names)
}

// Listed returns the project's directories whose listing was read.
func (a Accesses) Listed() []string {
	return slice.Map(a.answered(opList), func(listing Access) string { return listing.Name })
}

// Remotes returns the remote sources that were fetched, each once.
func (a Accesses) Remotes() (remotes []Remote) {
	for _, fetch := range a.answered(opFetch) {
		var remote Remote
		if json.Unmarshal([]byte(fetch.Answer), &remote) == nil && !slices.Contains(remotes, remote) {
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

func fingerprint(answer string, err error) string {
	if err != nil {
		return "-" + err.Error()
	}
	return "+" + answer
}
