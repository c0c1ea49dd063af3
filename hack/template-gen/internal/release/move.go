package release

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/output"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// readyName is the file in a staging directory that says that only its moves remain.
const readyName = "ready.json"

// readyRelease is what another run needs to finish the moves.
type readyRelease struct {
	Version string   `json:"version"`
	Staged  []string `json:"staged"`  // labels
	Removed []string `json:"removed"` // the labels whose earlier release only goes
}

// commit moves a staged release into place. If the process is killed halfway, the next run finishes.
func (r repository) commit(staging repository, ready readyRelease) error {
	if !output.PassPointOfNoReturn() {
		return context.Canceled
	}
	record := filepath.Join(staging.dir, readyName)
	text, _ := json.Marshal(ready) // it has only strings
	if err := os.WriteFile(record, text, 0o666); err != nil {
		return cannotWrite(r.dir, err)
	}
	defer os.RemoveAll(record) // before anything else in its directory
	return moveAll(r.remainingMoves(staging, ready), staging.dir)
}

// finish makes the moves that a killed run has left, if its release was ready.
func (r repository) finish(ctx context.Context, staging repository) error {
	var ready readyRelease
	text, _ := os.ReadFile(filepath.Join(staging.dir, readyName)) // without it, nothing was moved
	isReady := json.Unmarshal(text, &ready) == nil
	if !isReady || !slice.All(slices.Concat(ready.Staged, ready.Removed, []string{ready.Version}), isOneName) {
		return nil
	}
	moves := r.remainingMoves(staging, ready)
	for _, m := range moves {
		if err := r.checkPlace(ctx, m.final); err != nil {
			return err
		}
	}
	return moveAll(moves, staging.dir)
}

// isOneName keeps a record that came with the repository from naming a place outside the release.
func isOneName(name string) bool {
	return filepath.IsLocal(name) && name != "." && filepath.Base(name) == name
}

func (r repository) remainingMoves(staging repository, ready readyRelease) (moves []*move) {
	for _, label := range slices.Concat(ready.Staged, ready.Removed) {
		m := &move{staged: staging.versionDir(label, ready.Version), final: r.versionDir(label, ready.Version)}
		m.isRemoval = slices.Contains(ready.Removed, label)
		if m.isRemoval || isRealDir(filepath.Dir(m.staged)) && isRealDir(m.staged) {
			moves = append(moves, m)
		}
	}
	return moves
}

// isRealDir is false for a symbolic link.
func isRealDir(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}

// move puts a staged directory in the place of an earlier release.
type move struct {
	staged, final string
	isRemoval     bool   // nothing is staged, so the earlier one only goes
	earlier       string // where that one is now
}

// moveAll makes all moves, or undoes those that it made. The earlier releases go into the directory aside.
func moveAll(moves []*move, aside string) error {
	for i, m := range moves {
		if err := m.do(aside); err != nil {
			for _, made := range moves[:i] {
				_ = os.Rename(made.final, made.staged) // the first error is the one to report
				_ = os.Rename(made.earlier, made.final)
			}
			return cannotWrite(m.final, err)
		}
	}
	return nil
}

func (m *move) do(aside string) (err error) {
	const attempts = 5 // another run may get there first
	for range attempts {
		if err := os.MkdirAll(filepath.Dir(m.final), 0o777); err != nil {
			return err
		}
		m.earlier = filepath.Join(aside, "earlier-"+rand.Text())
		if err := os.Rename(m.final, m.earlier); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if m.isRemoval {
			return nil
		}
		err = os.Rename(m.staged, m.final)
		if err == nil {
			return nil
		}
		_ = os.Rename(m.earlier, m.final) // there may have been none
	}
	return err
}
