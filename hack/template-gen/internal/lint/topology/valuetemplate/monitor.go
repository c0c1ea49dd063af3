package valuetemplate

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"text/template"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// monitor follows a running Go template. It notices when a placeholder decides the
// result, and stops a template that would use up time or memory. rewrite.go makes
// the template pass its values through the hooks below.
type monitor struct {
	printed              strings.Builder
	dependsOnPlaceholder bool
	work                 int // in bytes and values that were passed around
}

// The names of the hooks.
const (
	onCopy      = "_copy"      // the value is only copied, so placeholders in it do not matter
	onTest      = "_test"      // the value matters, but not what it contains
	onTransform = "_transform" // everything in the value matters
	onRepeat    = "_repeat"    // a number says how much to make
)

// The limits on one run.
const (
	maxWork      = 16 << 20
	workPerValue = 64
	maxCount     = 4096
)

var errTooCostly = errors.New("the template does too much work")

func addMonitor(parsed *template.Template) (_ *monitor, isRandom bool) {
	m, r := &monitor{}, &rewriter{}
	for _, t := range parsed.Templates() {
		r.rewrite(t.Root)
	}
	parsed.Funcs(template.FuncMap{
		onCopy:      func(value any) (any, error) { return value, m.spend(value) },
		onTest:      m.test,
		onTransform: m.transform,
		onRepeat:    m.repeat,
	})
	return m, r.isRandom
}

func (m *monitor) Write(text []byte) (int, error) {
	m.printed.Write(text)
	return len(text), m.spend(string(text))
}

func (m *monitor) spend(value any) error {
	isWithinLimit := visitStrings(value, func(text string) bool {
		m.work += workPerValue + len(text)
		return m.work < maxWork
	})
	if !isWithinLimit {
		return errTooCostly
	}
	return nil
}

func (m *monitor) test(value any) (any, error) {
	text, _ := value.(string)
	object, _ := value.(map[string]any)
	m.dependsOnPlaceholder = m.dependsOnPlaceholder || placeholder.IsMasked(text)
	for key := range object {
		m.dependsOnPlaceholder = m.dependsOnPlaceholder || placeholder.IsMasked(key)
	}
	return value, m.spend(value)
}

func (m *monitor) transform(value any) (any, error) {
	err := m.spend(value)
	if err == nil && holdsPlaceholder(value) {
		m.dependsOnPlaceholder = true
	}
	return value, err
}

func (m *monitor) repeat(value any) (any, error) {
	if number, isInt := value.(int); isInt && math.Abs(float64(number)) > maxCount {
		return nil, errTooCostly
	}
	text, _ := value.(string)
	m.work += len(text) * workPerValue
	if m.work > maxWork {
		return nil, errTooCostly
	}
	return value, nil
}

func holdsPlaceholder(value any) bool {
	return !visitStrings(value, func(text string) bool { return !placeholder.IsMasked(text) })
}

// visitStrings visits each key and each value, with "" for those that are not strings, until visit returns false.
func visitStrings(value any, visit func(string) bool) bool {
	text, _ := value.(string)
	more := visit(text)
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map:
		for entries := v.MapRange(); more && entries.Next(); {
			more = visit(entries.Key().String()) && visitStrings(entries.Value().Interface(), visit)
		}
	case reflect.Slice:
		for i := 0; more && i < v.Len(); i++ {
			more = visitStrings(v.Index(i).Interface(), visit)
		}
	}
	return more
}
