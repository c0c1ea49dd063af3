package tree

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// blobReader reads the content of files from one long-running git process.
type blobReader struct {
	repo     repository
	filtered func() ([]string, error) // the files with a conversion other than of line endings

	mu       sync.Mutex
	requests io.Writer
	answers  *bufio.Reader // nil until the process is started
}

func newBlobReader(repo repository) *blobReader {
	return &blobReader{repo: repo, filtered: sync.OnceValues(func() ([]string, error) {
		return repo.list("ls-files", "-z", "--", ".", ":(exclude,attr:!filter !ident !working-tree-encoding)")
	})}
}

func (b *blobReader) hasFilter(full string) bool {
	filtered, err := b.filtered()
	return err != nil || slices.Contains(filtered, full)
}

// checkedOut returns a blob as a checkout would write it to this path, with git's conversions
// applied: line endings, $Id$, encodings and filters such as LFS.
func (b *blobReader) checkedOut(id, full string, disk diskStore) ([]byte, error) {
	blob, err := b.read(id)
	if err != nil {
		return nil, err
	}
	onDisk, err := disk.read(full)
	// Most files are unchanged, or not converted, and so cost no further process.
	if err == nil && (bytes.Equal(blob, onDisk) || !bytes.Contains(onDisk, []byte("\r\n")) && !b.hasFilter(full)) {
		return blob, nil
	}
	// A file that git calls unchanged is unchanged, even if it was checked out under other settings.
	if err == nil {
		if today, err := b.repo.ask("hash-object", "--", full); err == nil && today == id {
			return onDisk, nil
		}
	}
	converted, err := b.repo.command("cat-file", "--filters", "--path="+full, id).Output()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrNoHistory, b.repo.failure(err))
	case len(converted) > MaxFileSize:
		return nil, ErrTooLarge
	}
	return converted, nil
}

func (b *blobReader) read(id string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.answers == nil {
		if err := b.start(); err != nil {
			return nil, b.repo.failure(err)
		}
	}
	_, _ = fmt.Fprintln(b.requests, id) // a failure shows in the answer
	header, err := b.answers.ReadString('\n')
	if err != nil { // git exits when a partial clone cannot fetch the blob
		b.answers = nil
		return nil, ErrNoHistory
	}
	size, err := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, id+" blob ")))
	if err != nil {
		return nil, ErrNoHistory
	}
	if size > MaxFileSize {
		_, _ = b.answers.Discard(size + 1)
		return nil, ErrTooLarge
	}
	data := make([]byte, size+1) // git ends each object with a newline
	_, err = io.ReadFull(b.answers, data)
	return data[:size], err
}

func (b *blobReader) start() error {
	catFile := b.repo.command("cat-file", "--batch")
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
	b.requests, b.answers = requests, bufio.NewReader(answers)
	go func() { _ = catFile.Wait() }() // it ends by being killed
	return nil
}
