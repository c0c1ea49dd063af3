package cache

import (
	"os"
	"path/filepath"
	"slices"
	"time"
)

// MaxBytes bounds the cache's size on disk.
const MaxBytes = 256 << 20

const (
	entriesPerKey = 4 // enough for a few branches, and for both sides of a diff
	blockSize     = 4 << 10
)

type storedEntry struct {
	path string
	size int64
	used time.Time
}

// storedIn lists the entries of one key, the last used first.
func storedIn(dir string) []storedEntry {
	files, _ := os.ReadDir(dir)
	var stored []storedEntry
	for _, file := range files {
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() && len(file.Name()) == checksumLength {
			stored = append(stored, storedEntry{filepath.Join(dir, file.Name()), info.Size(), info.ModTime()})
		}
	}
	slices.SortFunc(stored, lastUsedFirst)
	return stored
}

func lastUsedFirst(a, b storedEntry) int { return b.used.Compare(a.used) }

// Trim drops the entries that were used longest ago, if this run added any.
// Another process may be trimming too, so a failed removal is no matter.
func (c *Cache) Trim() {
	if c == nil || !c.written.Swap(false) {
		return
	}
	keys, _ := os.ReadDir(c.dir)
	var kept []storedEntry
	for _, key := range keys {
		if len(key.Name()) != checksumLength {
			continue
		}
		for i, entry := range storedIn(filepath.Join(c.dir, key.Name())) {
			if i < entriesPerKey {
				kept = append(kept, entry)
			} else {
				_ = os.Remove(entry.path)
			}
		}
	}
	slices.SortFunc(kept, lastUsedFirst)
	var total int64
	for _, entry := range kept {
		total += entry.size + 2*blockSize // its last block, and its directory
		if total > c.maxBytes {
			_ = os.Remove(entry.path)
			_ = os.Remove(filepath.Dir(entry.path)) // succeeds only once it is empty
		}
	}
}
