package output

import (
	"maps"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestWriteAllWritesAllOrNone(t *testing.T) {
	before := testkit.Files{"changed": "old", "deleted": "old"}
	for name, test := range map[string]struct {
		more map[string][]byte
		want testkit.Files
	}{
		"all":                {nil, testkit.Files{"changed": "new", "dir/added": "new"}},
		"a refused name":     {map[string][]byte{"z/../../outside": {}}, before},
		"the last one fails": {map[string][]byte{"z": {}, "z/below": {}}, before}, // z has become a directory by then
	} {
		root := testkit.Project(t, before)
		dir, err := Open(root)
		testkit.Must(t, err)
		files := map[string][]byte{"changed": []byte("new"), "deleted": nil, "dir/added": []byte("new")}
		maps.Copy(files, test.more)
		err = dir.WriteAll(files)
		dir.Close()
		if got := testkit.Snapshot(t, root); !maps.Equal(got, test.want) || (err == nil) != (test.more == nil) {
			t.Errorf("%s: got %q and the error %v, want %q", name, got, err, test.want)
		}
	}
}
