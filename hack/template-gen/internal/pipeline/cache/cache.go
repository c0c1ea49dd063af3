// Package cache keeps build results by the content of all that the build read
// or looked for. It is disposable: whatever goes wrong with it is a miss.
//
// Each key has a directory with a few entries, one for each recent state of the
// sources. An entry is written once, under a name that is its own checksum, so
// that processes need no lock and damage is seen.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Entry is one build's result, and what it depended on.
type Entry struct {
	Reads    tree.Accesses
	Data     []byte
	Warnings []*finding.Finding
}

// Cache is a directory of entries. A nil Cache holds nothing and keeps nothing.
type Cache struct {
	dir      string
	tool     string
	maxBytes int64
	written  atomic.Bool
}

// Open returns the user's cache, or nil if there is no place for one.
func Open() *Cache {
	dir := os.Getenv("TEMPLATE_GEN_CACHE")
	if dir == "" {
		userDir, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(userDir, "template-gen")
	}
	tool, err := toolIdentity()
	if err != nil {
		return nil
	}
	return &Cache{dir: filepath.Join(dir, "builds"), tool: tool, maxBytes: MaxBytes}
}

// toolIdentity differs between any two builds of the tool. The linker puts Go's
// build ID, a hash of the whole program, near the start of the file.
func toolIdentity() (string, error) {
	const headerSize = 32 << 10
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(executable)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	header, err := io.ReadAll(io.LimitReader(file, headerSize))
	modules, _ := debug.ReadBuildInfo()
	return checksum(append(header, strconv.FormatInt(info.Size(), 10)+modules.String()...)), err
}

const checksumLength = 32

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])[:checksumLength]
}

func (c *Cache) keyDir(key string) string { return filepath.Join(c.dir, checksum([]byte(c.tool+key))) }

// Get returns an entry for key whose reads still hold in files, or nil.
func (c *Cache) Get(key string, files *tree.Tree) *Entry {
	if c == nil {
		return nil
	}
	for _, stored := range storedIn(c.keyDir(key)) {
		data, err := os.ReadFile(stored.path)
		if err != nil || checksum(data) != filepath.Base(stored.path) {
			continue
		}
		var entry Entry
		if gob.NewDecoder(bytes.NewReader(data)).Decode(&entry) != nil || !files.Unchanged(entry.Reads) {
			continue
		}
		if now := time.Now(); now.Sub(stored.used) > time.Hour {
			_ = os.Chtimes(stored.path, now, now) // only so that Trim spares it
		}
		return &entry
	}
	return nil
}

// Put stores an entry, if it can. Only the user can read it, as it may hold Secrets.
func (c *Cache) Put(key string, entry *Entry) {
	if c == nil {
		return
	}
	var data bytes.Buffer
	dir := c.keyDir(key)
	if gob.NewEncoder(&data).Encode(entry) != nil || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	c.written.Store(true)
	// A reader that meets the file half written sees a wrong checksum, and misses.
	_ = os.WriteFile(filepath.Join(dir, checksum(data.Bytes())), data.Bytes(), 0o600)
}
