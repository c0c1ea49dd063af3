package output

import (
	"sync"
	"sync/atomic"
)

// A signal and the first rename of an edit exclude each other: whichever comes first decides. Like
// the signal, the decision is the whole process's.
var (
	decision    sync.Once
	interrupted bool
	didWrite    atomic.Bool
)

// Interrupt keeps WriteAll from replacing any file, and reports whether it came in time.
func Interrupt() bool {
	decision.Do(func() { interrupted = true })
	return interrupted
}

// PassPointOfNoReturn comes before the first rename of an edit.
// If it returns true, no signal stops the command any more.
func PassPointOfNoReturn() bool {
	decision.Do(func() {})
	return !interrupted
}

// HasEdited reports whether a WriteAll of this process has succeeded.
func HasEdited() bool { return didWrite.Load() }
