package report

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress is a line on a terminal that counts builds, once a run has taken a second.
type Progress struct {
	out   io.Writer
	timer *time.Timer

	mu          sync.Mutex
	done, total int
	due, shown  bool
}

// NewProgress starts the clock. It shows nothing unless out is a terminal.
func NewProgress(out io.Writer) *Progress {
	p := &Progress{out: out}
	if IsTerminal(out) {
		p.timer = time.AfterFunc(time.Second, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.due = true
			p.draw()
		})
	}
	return p
}

// Update counts the builds that have ended. The line goes away with the last.
func (p *Progress) Update(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done == 0 || done > p.done {
		p.done, p.total = done, total
	}
	p.draw()
}

// Stop removes the line for good.
func (p *Progress) Stop() {
	if p.timer != nil {
		p.timer.Stop()
	}
	p.Update(0, 0)
}

func (p *Progress) draw() {
	const clearLine = "\r\x1b[K"
	line := ""
	if p.due && p.done < p.total {
		line = fmt.Sprintf("building: %d of %d", p.done, p.total)
	}
	if line != "" || p.shown {
		_, _ = io.WriteString(p.out, clearLine+line) // progress is never worth an error
	}
	p.shown = line != ""
}
