package tree

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// AtCommit returns the same project as it was at a git revision. It reads git's
// objects alone, never the index or the working tree. Cancel ctx when done, to
// end the git process behind it.
func (t *Tree) AtCommit(ctx context.Context, ref string) (*Tree, error) {
	commit, err := t.git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}").Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) == 0 {
		return nil, finding.New("git knows no commit %q", ref).
			Then("check the name; in a shallow clone, fetch it first")
	}
	if err != nil {
		return nil, gitFailure(err)
	}
	listing, err := t.git(ctx, "ls-tree", "-r", "-t", "-z", "--long", "--full-tree", string(bytes.TrimSpace(commit))).Output()
	if err != nil {
		return nil, gitFailure(err)
	}
	objects := newGitStore(string(listing))
	if err := objects.start(t.git(ctx, "cat-file", "--batch")); err != nil {
		return nil, gitFailure(err)
	}
	return &Tree{snapshot: &snapshot{store: objects, boundary: t.boundary, prefix: t.prefix}}, nil
}

func (t *Tree) git(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = t.boundary
	return cmd
}

func gitFailure(err error) error {
	reason := err.Error()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ = strings.Cut(string(exit.Stderr), "\n")
	}
	return finding.New("cannot read the history: %s", reason).Then("run this in a git checkout, with git on PATH")
}

type gitObject struct {
	mode fs.FileMode
	id   string
	size int64
}

type gitStore struct {
	objects  map[string]gitObject
	children map[string][]string

	mu       sync.Mutex
	requests io.Writer
	answers  *bufio.Reader
}

func newGitStore(listing string) *gitStore {
	g := &gitStore{objects: map[string]gitObject{".": {mode: fs.ModeDir}}, children: map[string][]string{}}
	for line := range strings.SplitSeq(listing, "\x00") {
		header, full, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, type, id, size
		if len(fields) != 4 {
			continue
		}
		object := gitObject{id: fields[2]}
		object.size, _ = strconv.ParseInt(fields[3], 10, 64) // "-" for a directory
		switch {
		case fields[1] != "blob":
			object.mode = fs.ModeDir
		case fields[0] == "120000":
			object.mode = fs.ModeSymlink
		case fields[0] == "100755":
			object.mode = 0o755
		}
		g.objects[full] = object
		g.children[path.Dir(full)] = append(g.children[path.Dir(full)], path.Base(full))
	}
	return g
}

func (g *gitStore) start(catFile *exec.Cmd) error {
	requests, err := catFile.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := catFile.StdoutPipe()
	if err != nil {
		return err
	}
	if err := catFile.Start(); err != nil {
		return err
	}
	g.requests, g.answers = requests, bufio.NewReader(answers)
	go func() { _ = catFile.Wait() }() // it ends by being killed
	return nil
}

func (g *gitStore) lstat(full string) (fs.FileMode, error) {
	object, found := g.objects[full]
	if !found {
		return 0, fs.ErrNotExist
	}
	return object.mode, nil
}

func (g *gitStore) readlink(full string) (string, error) {
	target, err := g.read(full)
	return string(target), err
}

func (g *gitStore) read(full string) ([]byte, error) {
	object := g.objects[full]
	if object.size > MaxFileSize {
		return nil, ErrTooLarge
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, err := fmt.Fprintln(g.requests, object.id); err != nil {
		return nil, err
	}
	header, err := g.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	if header != fmt.Sprintf("%s blob %d\n", object.id, object.size) {
		return nil, errors.New("git does not have its content")
	}
	data := make([]byte, object.size+1) // git ends each object with a newline
	_, err = io.ReadFull(g.answers, data)
	return data[:object.size], err
}

func (g *gitStore) list(full string) ([]string, error) {
	if _, err := g.lstat(full); err != nil {
		return nil, err
	}
	return append([]string(nil), g.children[full]...), nil
}
