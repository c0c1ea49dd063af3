package shell

import (
	"archive/tar"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/interp"
)

// This file gives the shell interpreter the model's files in place of the disk.

func (m *model) statForShell(_ context.Context, abs string, _ bool) (fs.FileInfo, error) {
	isDir, exists := m.stat(filepath.Clean(abs))
	if !exists {
		return nil, &fs.PathError{Op: "stat", Path: abs, Err: fs.ErrNotExist}
	}
	return fileInfo(path.Base(abs), isDir), nil
}

func (m *model) readDir(_ context.Context, abs string) (entries []fs.DirEntry, _ error) {
	abs = filepath.Clean(abs)
	switch isDir, exists := m.stat(abs); {
	case !exists:
		return nil, &fs.PathError{Op: "open", Path: abs, Err: fs.ErrNotExist}
	case !isDir: // this error tells a glob such as */kustomization.yaml that the file is there
		return nil, &fs.PathError{Op: "open", Path: abs, Err: syscall.ENOTDIR}
	}
	for _, name := range m.list(abs) {
		isDir, _ := m.stat(filepath.Join(abs, name))
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo(name, isDir)))
	}
	return entries, nil
}

func (m *model) open(ctx context.Context, name string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
	abs := resolve(interp.HandlerCtx(ctx).Dir, name)
	text, add := "", func(string) {}
	switch {
	case strings.HasPrefix(name, "/dev/") && !strings.HasPrefix(name, scratchDir):
	case flag&(os.O_WRONLY|os.O_RDWR) != 0:
		add = m.create(abs, flag&os.O_APPEND != 0)
	case strings.HasSuffix(name, ".sh"): // for source, which leaves BASH_SOURCE as it is
		text, _ = m.read(abs)
		text = strings.NewReplacer("${BASH_SOURCE[0]}", abs, "${BASH_SOURCE}", abs).Replace(text)
	default:
		text = m.readOrSpoil(abs)
	}
	return openFile{strings.NewReader(text), add}, nil
}

// create starts a file, and returns the function that adds to it.
func (m *model) create(abs string, appending bool) func(string) {
	start := ""
	if appending {
		start, _ = m.read(abs)
	}
	if old, _ := m.lookUp(abs); old == nil || !appending {
		m.write(abs, start)
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	file := m.written[abs]
	return func(text string) {
		m.lock.Lock()
		defer m.lock.Unlock()
		if file != nil && m.step(len(text)) {
			file.text, file.line, file.copyOf = file.text+text, m.line, ""
			file.unsure = file.unsure || m.unsure.Load() > 0
		}
	}
}

type openFile struct {
	io.Reader
	add func(string)
}

func (f openFile) Write(data []byte) (int, error) {
	f.add(string(data))
	return len(data), nil
}

func (openFile) Close() error { return nil }

// fileInfo describes a file that is not empty, or a directory. A tar header is the library's way to make one up.
func fileInfo(name string, isDir bool) fs.FileInfo {
	header := tar.Header{Name: name, Mode: 0o755, Size: 1}
	if isDir {
		header.Typeflag = tar.TypeDir
	}
	return header.FileInfo()
}
