package memo

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used. Compiling them all at start-up would slow every command.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
