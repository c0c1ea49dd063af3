package cache

import "path/filepath"

// maxRemoteBytes bounds the size of the fetched sources on disk.
const maxRemoteBytes = 2 << 30

// Remotes holds fetched sources. It has a size limit of its own, and outlives an upgrade of the tool.
type Remotes struct{ entries *Cache }

// Remotes returns the part of the cache that holds fetched sources.
func (c *Cache) Remotes() Remotes {
	if c == nil {
		return Remotes{}
	}
	const format = "remotes 1 "
	return Remotes{&Cache{dir: filepath.Join(filepath.Dir(c.dir), "remotes"), tool: format, maxBytes: maxRemoteBytes}}
}

// Load returns what was saved under a key, or nil.
func (r Remotes) Load(key string) []byte {
	entry := r.entries.Get(key, nil) // it has no reads to check
	switch {
	case entry == nil:
		return nil
	case entry.Data == nil: // an empty file
		return []byte{}
	}
	return entry.Data
}

// Save stores data under a key, if it can.
func (r Remotes) Save(key string, data []byte) {
	r.entries.Put(key, &Entry{Data: data})
	r.entries.Trim()
}
