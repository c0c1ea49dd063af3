package cache

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestTrimKeepsWhatWasUsedLastWithinTheBound(t *testing.T) {
	const entrySize, bound = 100 << 10, 500 << 10
	files, err := tree.OnDisk(t.TempDir())
	testkit.Must(t, err)
	c := &Cache{dir: t.TempDir(), maxBytes: bound}
	testkit.Write(t, c.dir, testkit.Files{"not-ours/notes.txt": "kept"})
	for i := range 20 {
		key := fmt.Sprint(i)
		c.Put(key, &Entry{Data: bytes.Repeat([]byte{'x'}, entrySize)})
		used := time.Now().Add(time.Duration(i-100) * time.Hour)
		testkit.Must(t, os.Chtimes(storedIn(c.keyDir(key))[0].path, used, used))
	}
	c.Get("0", files)
	c.Trim()

	size := 0
	for _, content := range testkit.Snapshot(t, c.dir) {
		size += len(content)
	}
	if size > bound {
		t.Errorf("%d bytes are left, over the bound of %d", size, bound)
	}
	for key, kept := range map[string]bool{"0": true, "19": true, "1": false} {
		if (c.Get(key, files) != nil) != kept {
			t.Errorf("entry %s should be kept: %v", key, kept)
		}
	}
	testkit.Read(t, c.dir, "not-ours/notes.txt")
}

func TestAnotherBuildOfTheToolSharesNoEntry(t *testing.T) {
	files, err := tree.OnDisk(t.TempDir())
	testkit.Must(t, err)
	dir := t.TempDir()
	one, other := &Cache{dir: dir, tool: "one"}, &Cache{dir: dir, tool: "other"}
	one.Put("key", &Entry{Data: []byte("x")})
	if one.Get("key", files) == nil || other.Get("key", files) != nil {
		t.Error("an entry must serve the build that wrote it, and no other")
	}
}
