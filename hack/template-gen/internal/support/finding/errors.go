package finding

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// All flattens an error, joined or not, into findings.
func All(err error) []*Finding {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return slice.FlatMap(joined.Unwrap(), All)
	}
	if found, ok := errors.AsType[*Finding](err); ok {
		return []*Finding{found}
	}
	return []*Finding{New("%v", err)}
}

// Join makes one error of several findings, and nil of none.
func Join(findings []*Finding) error {
	return errors.Join(slice.Map(findings, func(f *Finding) error { return f })...)
}

// Merged makes one error of all the findings in some errors, as Merge folds them.
func Merged(errs ...error) error { return Join(Merge(All(errors.Join(errs...)))) }

// Reason is the cause of a file system error without the operation and the
// absolute path, which a finding's position replaces.
func Reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err.Error()
	}
	return err.Error()
}

// Crash is the finding for a panic that was recovered. Only the runtime's own
// words are shown, since any other value may hold a user's data.
func Crash(recovered any) *Finding {
	reason := fmt.Sprintf("a %T", recovered)
	if runtimeErr, ok := recovered.(runtime.Error); ok {
		reason = runtimeErr.Error()
	}
	crash := New("internal error: %s", reason).Then("please report this bug, with the stack trace that --debug prints")
	crash.Stack = string(debug.Stack())
	return crash
}

// Tagged returns a finding as an error that errors.Is also takes for tag.
func Tagged(f *Finding, tag error) error { return tagged{f, tag} }

type tagged struct {
	*Finding
	tag error
}

func (t tagged) Unwrap() error        { return t.Finding }
func (t tagged) Is(target error) bool { return target == t.tag }
