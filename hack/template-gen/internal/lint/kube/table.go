// Package kube knows what each version of Kubernetes' programs accepts on its command
// line, and which API versions it serves. It judges one flag at a time.
//
// programs.txt comes from the programs themselves, through tools/kubeflags.
// notes.txt is written by hand, for the versions before and after those.
package kube

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// In both files a heading such as [flag kubelet] gives the kind of the names below it, and the programs that have them.
var (
	//go:embed programs.txt
	programsFile string
	//go:embed notes.txt
	notesFile string
)

// Program is one of the programs that kubeadm starts.
type Program string

// The programs.
const (
	APIServer         Program = "kube-apiserver"
	ControllerManager Program = "kube-controller-manager"
	Scheduler         Program = "kube-scheduler"
	Kubelet           Program = "kubelet"
)

// nameKind is a kind of name that a program accepts, as the headings write it.
type nameKind string

const (
	flagNames   nameKind = "flag"
	gateNames   nameKind = "gate"
	pluginNames nameKind = "plugin"
	labelNames  nameKind = "label"
)

// list is the names of one kind that one program has.
type list struct {
	program Program
	kind    nameKind
}

// history is what is known of one name.
type history struct {
	spans          []span // the oldest first
	added, removed Minor  // by the release notes, or 0
}

// span is a run of versions that accept a name. The detail is a flag's type, or a gate's locked value.
type span struct {
	first, last Minor
	detail      string
}

type table struct {
	first, last Minor
	lists       map[list]map[string]history
}

var loadTable = sync.OnceValue(func() *table {
	t := &table{lists: map[list]map[string]history{}}
	t.read(programsFile, func(h *history, row []string) {
		h.spans = append(h.spans, span{minorOf(row[1]), minorOf(row[2]), strings.Join(row[3:], "")})
		slices.SortFunc(h.spans, func(a, b span) int { return int(a.first - b.first) })
	})
	t.read(notesFile, func(h *history, row []string) {
		if row[1] == "added" {
			h.added = minorOf(row[2])
		} else {
			h.removed = minorOf(row[2])
		}
	})
	return t
})

func (t *table) read(file string, add func(h *history, row []string)) {
	var heading []string
	for line := range strings.Lines(file) {
		switch row := strings.Fields(strings.Trim(line, "[]\r\n")); {
		case line[0] == '#':
		case line[0] == '[':
			heading = row
		case heading[0] == "covers":
			t.first, t.last = minorOf(row[1]), minorOf(row[2])
		default:
			for _, program := range heading[1:] {
				key := list{Program(program), nameKind(heading[0])}
				if t.lists[key] == nil {
					t.lists[key] = map[string]history{}
				}
				h := t.lists[key][row[0]]
				add(&h, row)
				t.lists[key][row[0]] = h
			}
		}
	}
}

func (t *table) covers(minor Minor) bool { return t.first <= minor && minor <= t.last }

func (l list) history(name string) history { return loadTable().lists[l][name] }

// names returns the names that a program accepts in one of some versions.
func (l list) names(versions Versions) (names []string) {
	for name, h := range loadTable().lists[l] {
		if slices.ContainsFunc(versions, h.isAcceptedIn) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// spanAt returns the span that holds a version, or nil.
func (h history) spanAt(minor Minor) *span {
	for i, s := range h.spans {
		if s.first <= minor && minor <= s.last {
			return &h.spans[i]
		}
	}
	return nil
}

func (h history) isAcceptedIn(minor Minor) bool { return h.spanAt(minor) != nil }

// lastSpanFor is spanAt, except that the table's last version stands for the later ones.
// If that version refuses a value, the later ones either refuse it too or have dropped the name.
func (h history) lastSpanFor(minor Minor) *span { return h.spanAt(min(minor, loadTable().last)) }

// lockAgainst returns the span in which a gate is locked to the opposite of isOn for one of the versions, or nil.
func (h history) lockAgainst(isOn bool, versions Versions) *span {
	for _, minor := range versions {
		if s := h.lastSpanFor(minor); s != nil && s.detail == strconv.FormatBool(!isOn) {
			return s
		}
	}
	return nil
}

// addition returns the first version that is known to accept the name, or 0.
func (h history) addition() (minor Minor, isMeasured bool) {
	if len(h.spans) > 0 {
		return h.spans[0].first, true
	}
	return h.added, false
}

// removal returns the version that first refuses the name, or 0 if none is known to.
func (h history) removal() (minor Minor, isMeasured bool) {
	if n := len(h.spans); n > 0 && h.spans[n-1].last < loadTable().last {
		return h.spans[n-1].last + 1, true
	}
	return h.removed, false
}
