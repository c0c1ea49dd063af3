package test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// outputsOf lists the outputs of the project in dir.
func outputsOf(t testing.TB, dir string) []string {
	t.Helper()
	var listing struct{ Targets []struct{ Output string } }
	testkit.Must(t, json.Unmarshal([]byte(run(t, dir, "list", "--format", "json").Want(t, 0).Stdout), &listing))
	var outputs []string
	for _, target := range listing.Targets {
		outputs = append(outputs, target.Output)
	}
	return outputs
}

// wantFiles fails unless dir holds exactly these files.
func wantFiles(t testing.TB, dir string, want testkit.Files) {
	t.Helper()
	got := testkit.Snapshot(t, dir)
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		content, exists := got[name]
		if wanted, isWanted := want[name]; exists != isWanted || content != wanted {
			t.Errorf("%s is not as wanted (exists: %v, should: %v)", name, exists, isWanted)
		}
	}
}

func TestCorpusVerifiesAndComesBackByteForByte(t *testing.T) {
	for corpus, count := range map[string]int{"capo": 22, "capo-2022": 8, "capz": 82} {
		t.Run(corpus, func(t *testing.T) {
			dir := testkit.Corpus(t, corpus)
			committed, outputs := testkit.Snapshot(t, dir), outputsOf(t, dir)
			if len(outputs) != count {
				t.Fatalf("%d outputs, want %d", len(outputs), count)
			}
			run(t, dir, "verify").Want(t, 0, "up to date")
			for _, flags := range [][]string{{"--no-cache", "--jobs", "1"}, {"--no-cache", "--jobs", "8"}, {}} {
				for _, output := range outputs {
					testkit.Must(t, os.Remove(filepath.Join(dir, output)))
				}
				run(t, filepath.Join(dir, "templates"), append([]string{"generate"}, flags...)...).Want(t, 0)
				wantFiles(t, dir, committed)
			}
		})
	}
}

func TestCorpusVerifiesThroughKrustyToo(t *testing.T) {
	run(t, testkit.Corpus(t, "capo"), "verify", "--reference", "--no-cache").Want(t, 0, "22 templates are up to date")
}

func TestHandwrittenTemplatesEqualTheirGeneratedTwins(t *testing.T) {
	dir := testkit.Shared(t, "corpus/capo-2022")
	handwritten := testkit.Snapshot(t, filepath.Join(dir, "handwritten"))
	if len(handwritten) != 8 {
		t.Fatalf("%d hand-written templates, want 8", len(handwritten))
	}
	for name, content := range handwritten {
		if content == testkit.Read(t, dir, name) {
			t.Errorf("%s has the bytes of its twin, so it shows nothing", name)
		}
		run(t, dir, "diff", "handwritten/"+name, name).Want(t, 0, "no differences")
	}
	run(t, dir, "diff", "handwritten/templates", "templates").Want(t, 0, "no differences in 3 files")
}
