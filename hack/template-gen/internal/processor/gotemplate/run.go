package gotemplate

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// The limits on one run, which stop a loop or a recursion that would not end.
const (
	maxSteps   = 500_000
	maxHandled = 4 * tree.MaxFileSize // the bytes in the results of all actions and functions
)

var (
	errTooLarge = fmt.Errorf("the result exceeds the limit of %d MiB", tree.MaxFileSize>>20)
	errTooLong  = fmt.Errorf("the template exceeds the limit of %d steps or %d MiB of results",
		maxSteps, maxHandled>>20)
)

// run is one execution of a program.
type run struct {
	*program
	names          []string // of the values
	missing        map[string]vars.Variable
	steps, handled int
}

// buffer takes no more than a file may hold.
type buffer struct{ data []byte }

func (b *buffer) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > tree.MaxFileSize {
		return 0, errTooLarge
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// hooks are the functions that the rewriter calls. A template cannot, as they are added after parsing.
func (r *run) hooks() template.FuncMap {
	return template.FuncMap{
		"_key": func(number int, base any) (any, error) {
			return r.follow(r.keys[number], base, r.keys[number].path), r.step(1)
		},
		"_index": func(number int, base any, path ...any) any { return r.follow(r.keys[number], base, texts(path)) },
		"_truth": func(value any) (any, error) { return truth(value), r.step(1) },
		"_step":  func(value any) (any, error) { return value, r.step(1) },
		"_spend": r.countResult,
		"_range": r.rangeOver,
	}
}

func (r *run) step(steps int) error {
	r.steps += min(steps, maxSteps+1)
	if r.steps > maxSteps || r.handled > maxHandled {
		return errTooLong
	}
	return nil
}

func (r *run) countResult(value any) (any, error) {
	r.handled += size(value)
	return value, r.step(1)
}

// follow reads a path. An unset key is empty, so that the run goes on to name them all.
func (r *run) follow(k key, value any, path []string) any {
	for i, name := range path {
		found := false
		switch within := value.(type) {
		case map[string]any:
			value, found = within[name]
		case []any:
			index, err := strconv.Atoi(name)
			found = err == nil && index >= 0 && index < len(within)
			if found {
				value = within[index]
			}
		}
		if !found {
			r.miss(k, strings.Join(path[:i+1], "."))
			return ""
		}
	}
	return value
}

func (r *run) miss(k key, name string) {
	if k.path == nil {
		name = "the key that index is given" // which may be a value
	}
	if _, known := r.missing[name]; known || k.tested {
		return
	}
	v := vars.Variable{Name: name, Uses: []finding.Pos{k.pos}}
	const maxCompared = 20
	if len(r.missing) < maxCompared && len(name) > 3 {
		if nearest := finding.NearestWithin(2, name, r.names); nearest != "" && nearest != name {
			v.Note = "the nearest name that has a value is " + nearest
		}
	}
	r.missing[name] = v
}

// truth turns the word false into the boolean, which prints the same.
func truth(value any) any {
	if value == "false" || value == unquoted("false") {
		return false
	}
	return value
}

func (r *run) rangeOver(value any) (any, error) {
	switch within := value.(type) {
	case []any:
		return within, r.step(1 + len(within))
	case map[string]any:
		return within, r.step(1 + len(within))
	}
	if text(value) == "" {
		return []any{}, r.step(1)
	}
	if count, err := strconv.Atoi(text(value)); err == nil {
		return count, r.step(max(1, count))
	}
	return nil, errors.New("range needs a list, a map or a count, but got a string; use splitList to make a list of it")
}

// size is roughly the bytes that a value takes when printed.
func size(value any) int {
	const overhead = 16
	total := overhead
	switch within := value.(type) {
	case []any:
		total += slice.Sum(within, size)
	case map[string]any:
		for name, item := range within {
			total += len(name) + size(item)
		}
	default:
		total += len(text(value))
	}
	return total
}
