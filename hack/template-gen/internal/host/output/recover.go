package output

import (
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// IsHalfEdited reports whether a killed WriteAll has changed some of its files and not others. It writes nothing.
func (d *Dir) IsHalfEdited() (bool, error) {
	log, err := d.abandonedJournal()
	if log == nil {
		return false, err
	}
	defer log.keep()
	return d.isHalfDone(log), nil
}

func (d *Dir) isHalfDone(log *journal) bool {
	return log.isStaged && len(d.remaining(log.edit.forward())) > 0 && len(d.remaining(log.edit.back())) > 0
}

// Recover finishes the edit of a WriteAll that was killed, and returns a warning that says so, or nil.
// If that run was undoing the edit, or the user has begun to, it undoes the rest instead. It changes
// nothing if one of the files was edited in the meantime.
func (d *Dir) Recover() (*finding.Finding, error) {
	log, err := d.abandonedJournal()
	if log == nil {
		return nil, err
	}
	if !d.isHalfDone(log) {
		log.discard()
		return nil, nil
	}
	steps, outcome := d.remaining(log.edit.forward()), "finished"
	blocked := d.blocked(steps)
	if undo := d.remaining(log.edit.back()); len(blocked) > 0 && len(d.blocked(undo)) == 0 {
		steps, outcome, blocked = undo, "undone", nil
	}
	if len(blocked) > 0 {
		err = d.cannotFinish(log.edit, blocked)
	} else {
		err = d.applyAll(steps)
	}
	if err != nil {
		log.keep()
		return nil, err
	}
	log.discard()
	warning := finding.New("an earlier run was stopped while it edited %d files, and its edit is now %s",
		len(log.edit.Files), outcome)
	for _, step := range steps {
		warning.Noting(finding.Pos{File: step.name}, "this file was changed now")
	}
	return warning.AsWarning(), nil
}

func (d *Dir) holds(name string, want checksum) bool {
	sum, err := d.sum(name)
	return err == nil && sum == want
}

// remaining are the steps whose result is not on disk.
func (d *Dir) remaining(steps []step) []step {
	return slice.Filter(steps, func(step step) bool { return !d.holds(step.name, step.to) })
}

// blocked are the steps that would overwrite a later change, or whose staged file is gone.
func (d *Dir) blocked(steps []step) []step {
	return slice.Filter(steps, func(step step) bool {
		return !d.holds(step.name, step.from) || !step.deletes() && !d.holds(step.staged, step.to)
	})
}

func (d *Dir) cannotFinish(e *edit, blocked []step) error {
	problem := finding.In(blocked[0].name, "an earlier run was stopped while it edited %d files, "+
		"and cannot be finished, because this file or its staged copy has changed since", len(e.Files))
	for _, step := range blocked[1:] {
		problem.Noting(finding.Pos{File: step.name}, "the same goes for this file")
	}
	for _, step := range e.forward() {
		if d.holds(step.name, step.to) {
			problem.Noting(finding.Pos{File: step.name}, "this file has the edit")
		}
	}
	return problem.Then("restore these files with git and run the command again; "+
		"or complete the edit by hand, and delete each file whose name starts with %s", JournalName)
}
