package test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func releaseOfManyProviders() editCase {
	config := "release:\n  components: {addon-components.yaml: components.yaml}\n  providers:\n"
	for i := range editedFiles {
		config += fmt.Sprintf("    - {name: p%02d, type: addon}\n", i)
	}
	return editCase{
		args:  []string{"release", "v0.1.0"},
		first: "out/addon-p00/v0.1.0/metadata.yaml", last: "out/addon-p59/v0.1.0/metadata.yaml",
		fixed: testkit.Files{
			"template-gen.yaml": config,
			"components.yaml":   "apiVersion: v1\nkind: Namespace\nmetadata: {name: demo}\n",
			"metadata.yaml": "apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3\nkind: Metadata\n" +
				"releaseSeries: [{major: 0, minor: 1, contract: v1beta2}]\n",
		},
	}
}

func TestAKilledReleaseIsFinishedByTheNext(t *testing.T) {
	release := releaseOfManyProviders()
	dir := release.killedHalfway(t)
	run(t, dir, "release", "v0.1.1").Want(t, 0)
	later, _ := filepath.Glob(filepath.Join(dir, "out/*/v0.1.1")) // the pattern is valid
	for _, name := range later {
		testkit.Must(t, os.RemoveAll(name))
	}
	wantFiles(t, dir, release.finished(t))
}

func TestASignalDuringTheMovesLetsAReleaseFinish(t *testing.T) {
	release := releaseOfManyProviders()
	dir, resume := release.stoppedHalfway(t)
	if code := resume(syscall.SIGTERM); code != 0 {
		t.Errorf("exit code %d", code)
	}
	wantFiles(t, dir, release.finished(t))
}
