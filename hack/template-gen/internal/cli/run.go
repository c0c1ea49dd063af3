// Package cli takes flags in and gives an exit code out, with one file a command.
// The work is done in the packages below it, and package report lays out the result.
package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/child"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/memory"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/report"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// The exit codes are part of the contract.
const (
	exitOK      = 0
	exitDiffers = 1
	exitFailed  = 2
)

// cleanUpTime is how long an interrupted command has to stop its plugins and remove
// its temporary files. One that is stuck in a library or on stdin is left behind.
const cleanUpTime = 600 * time.Millisecond

// errDiffers ends a command that has reported a difference or a finding.
var errDiffers = errors.New("a difference or a finding")

// outcome is a command's result, in which a failure wins over a difference.
func outcome(failure error, differs bool) error {
	if failure == nil && differs {
		return errDiffers
	}
	return failure
}

// Run runs one command line, without the program's name, and returns its exit code.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	child.CleanEnvironment()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	stopOnSignal(stop)
	// With a listener, a closed pipe fails the write instead of killing the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	c := &call{ctx: ctx, stdin: stdin, stderr: stderr, out: report.NewPrinter(stdout), log: report.NewPrinter(stderr)}
	outOfMemory := memory.Watch(ctx, memory.Limit)
	ended := make(chan struct{})
	var err, aborted error
	go func() { defer close(ended); err = c.run(args) }()
	select {
	case <-ended:
		if ctx.Err() == nil {
			return c.exitCode(err)
		}
	case <-ctx.Done():
	case aborted = <-outOfMemory:
		output.Interrupt()
		stop()
	}
	select {
	case <-ended:
	case <-time.After(cleanUpTime):
	}
	report.NewPrinter(stderr).Findings(finding.All(cmp.Or(aborted, errors.New("interrupted"))))
	return exitFailed
}

// stopOnSignal calls stop at the first signal, unless an edit has begun to replace files. That command
// runs to its end, so that its report and its exit code say what it wrote. A second signal kills it.
func stopOnSignal(stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		if output.Interrupt() {
			stop()
		} else {
			signal.Stop(signals)
		}
	}()
}

func (c *call) exitCode(err error) int {
	if writeErr := c.out.Err(); writeErr != nil {
		if !errors.Is(writeErr, syscall.EPIPE) { // with that, the reader has what it wanted
			c.log.Findings([]*finding.Finding{finding.New("cannot write the result: %s", finding.Reason(writeErr))})
		}
		if !output.HasEdited() { // after an edit, exitFailed would say that nothing was written
			return exitFailed
		}
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errDiffers):
		return exitDiffers
	}
	c.log.Failure(err, c.out)
	return exitFailed
}
