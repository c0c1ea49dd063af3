package processor

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// adapter runs an engine's own program on a copy of the template, alone in a
// directory, so that the result depends on no other file.
type adapter struct {
	program child.Program
	copy    string // the copy's name, whose extension tells the program its language
}

// run calls the program. unset are the variables that the text mentions and that have no
// value. They are reported only if the program fails, since it may not need them.
func (a adapter) run(ctx context.Context, t Template, unset []vars.Variable, stdin []byte) ([]byte, error) {
	if _, err := a.program.Find(); err != nil {
		return nil, err
	}
	return child.InScratch(func(dir string) ([]byte, error) {
		if err := os.WriteFile(filepath.Join(dir, a.copy), manifest.Clean(t.Data), 0o600); err != nil {
			return nil, finding.In(t.Name, "cannot be copied for %s: %s", a.program.Role, finding.Reason(err)).
				Then("check that TMPDIR is writable")
		}
		a.program.Dir, a.program.Pos = dir, finding.Pos{File: t.Name}
		printed, err := a.program.Output(ctx, bytes.NewReader(stdin), tree.MaxFileSize)
		if err == nil {
			return printed, nil
		}
		failure := finding.All(err)[0]
		for i, note := range failure.Notes {
			failure.Notes[i].Text = strings.NewReplacer("./"+a.copy, t.Name, a.copy, t.Name).Replace(note.Text)
		}
		return nil, errors.Join(vars.Missing(t.Name, unset), failure)
	})
}

// listing collects variables from their uses.
type listing map[string]vars.Variable

// add records a use. A use that allows an unset value makes the variable optional.
func (l listing) add(use vars.Variable, pos finding.Pos) {
	v, known := l[use.Name]
	if !known || v.Required && !use.Required {
		v.Name, v.Required, v.Default = use.Name, use.Required, use.Default
	}
	v.Uses = append(v.Uses, pos)
	l[use.Name] = v
}

func (l listing) sorted() []vars.Variable { return vars.Sort(slices.Collect(maps.Values(l))) }

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.", r)
}
