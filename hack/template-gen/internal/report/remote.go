package report

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/pipeline"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Remotes is what a report needs to know of the remote files that it names.
type Remotes struct {
	Files   *tree.Tree                    // in which they can be read
	NamedAt func(name string) finding.Pos // a place in the project that leads to one
	NameOf  func(url string) string       // in Files, or "" if no build has asked for it
}

// inProject moves a message about a remote file to the line that names its source, since
// a code review can mark only the repository's own files. The message then starts with the URL.
func (p *Printer) inProject(pos finding.Pos, lines []string) (finding.Pos, []string) {
	if !tree.IsRemote(pos.File) {
		return pos, lines
	}
	lines = append([]string{"in " + pos.String()}, lines...)
	if p.Remotes == nil {
		return finding.Pos{}, lines
	}
	return p.Remotes.NamedAt(pos.File), lines
}

type jsonLockChange struct {
	Remote      string `json:"remote"`
	From        string `json:"from,omitempty"`
	To          string `json:"to,omitempty"`
	FromVersion string `json:"fromVersion,omitempty"`
	ToVersion   string `json:"toVersion,omitempty"`
}

// jsonLock is nil, and so left out, without --update-lock.
func jsonLock(update *pipeline.LockUpdate) []jsonLockChange {
	if update == nil {
		return nil
	}
	return slice.Map(update.Changes, func(c remote.Change) jsonLockChange {
		return jsonLockChange{
			Remote:      c.Remote,
			From:        c.From.ID,
			To:          c.To.ID,
			FromVersion: c.From.Version,
			ToVersion:   c.To.Version,
		}
	})
}

// lockUpdate prints a line for each entry of the lock that changed.
func (p *Printer) lockUpdate(update *pipeline.LockUpdate) {
	if update == nil {
		return
	}
	for _, change := range update.Changes {
		name := p.code(change.Remote)
		from, to := p.code(shortPin(change.From)), p.code(shortPin(change.To))
		switch {
		case change.From.ID == "":
			p.item("locked %s at %s", name, to)
		case change.To.ID == "":
			p.item("dropped %s", name)
		default:
			p.item("moved %s from %s to %s", name, from, to)
		}
	}
	if update.Written {
		p.fileList("wrote", []string{remote.LockFile})
	} else {
		p.item("%s is up to date", p.code(p.Path(remote.LockFile)))
	}
}

func shortPin(at remote.Pinned) string {
	const digits = 12
	id := at.ID[:min(len(at.ID), digits)]
	if at.Version != "" {
		return at.Version + " (" + id + ")"
	}
	return id
}
