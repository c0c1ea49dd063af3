package remote

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
)

// A repository or a chart is kept as one zip archive. The cache can then check and
// drop it as a whole, and a build unpacks only the files that it reads.

// maxSize is the limit on all the files of one repository or chart, in bytes.
const maxSize = 1 << 30

type packer struct {
	archive bytes.Buffer
	writer  *zip.Writer
	size    int
}

func newPacker() *packer {
	p := &packer{}
	p.writer = zip.NewWriter(&p.archive)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	p.writer.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) {
		compressor.Reset(out)
		return compressor, nil
	})
	return p
}

// add packs a file, or a link with its destination as the content. A file past the
// limit stays in as a run of zeros, so that it fails only a build that reads it.
func (p *packer) add(name string, mode fs.FileMode, content io.Reader) error {
	data, err := tree.ReadAll(content)
	if errors.Is(err, tree.ErrTooLarge) {
		data, err = make([]byte, tree.MaxFileSize+1), nil
	}
	if err != nil {
		return err
	}
	p.size += len(data)
	if p.size > maxSize {
		return fmt.Errorf("its files are larger than the limit of %d GiB", maxSize>>30)
	}
	header := &zip.FileHeader{Name: name, Method: zip.Deflate}
	header.SetMode(mode.Type())
	file, err := p.writer.CreateHeader(header)
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

func (p *packer) finish(err error) ([]byte, error) {
	if err == nil {
		err = p.writer.Close()
	}
	return p.archive.Bytes(), err
}

// packDir packs a checkout, without git's own files.
func packDir(ctx context.Context, dir string) ([]byte, error) {
	p, files := newPacker(), os.DirFS(dir)
	return p.finish(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		// No kustomization can name a path that is not UTF-8, and zip takes a backslash for a slash.
		isLeftOut := !fs.ValidPath(name) || strings.Contains(name, `\`) || path.Base(name) == ".git"
		switch {
		case err != nil || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case isLeftOut && entry.IsDir():
			return fs.SkipDir
		case isLeftOut || entry.IsDir():
			return nil
		case entry.Type() == fs.ModeSymlink:
			destination, err := fs.ReadLink(files, name)
			return cmp.Or(err, p.add(name, fs.ModeSymlink, strings.NewReader(destination)))
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		return p.add(name, 0, file)
	}))
}

// packChart repacks a chart's .tgz, without the directory at its top.
func packChart(packaged []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(packaged))
	if err != nil {
		return nil, err
	}
	p, files := newPacker(), tar.NewReader(io.LimitReader(unzipped, maxSize))
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return p.finish(nil)
		}
		if err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		name = path.Clean(name)
		if name == "." || !fs.ValidPath(name) {
			return nil, fmt.Errorf("its file %.100q lies outside the chart's directory", header.Name)
		}
		if err := p.add(name, 0, files); err != nil {
			return nil, err
		}
	}
}

func unpack(archive []byte) (fs.FS, error) {
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}
