//go:build unix

package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/template-gen/template-gen/test/testkit"
)

const copies = 20

// copiedProject has many large outputs that are quick to build, so that most of a run is writing.
func copiedProject(t *testing.T) string {
	t.Helper()
	config := "targets:\n"
	for i := range copies {
		config += fmt.Sprintf("- {file: source.txt, to: out/%d.txt}\n", i)
	}
	return testkit.Project(t, testkit.Files{"template-gen.yaml": config, "source.txt": edition(0)})
}

func edition(n int) string { return strings.Repeat(fmt.Sprintf("edition %03d\n", n), 4000) }

func TestAKilledGenerateLeavesEachOutputWhole(t *testing.T) {
	testkit.Slow(t, "it kills many runs")
	dir := copiedProject(t)
	out := filepath.Join(dir, "out")
	run(t, dir, "generate").Want(t, 0)
	random, midway := rand.New(rand.NewPCG(1, 1)), 0
	for n := 1; n <= 200; n++ {
		old, fresh := edition(n-1), edition(n)
		testkit.Write(t, dir, testkit.Files{"source.txt": fresh})
		// Kill it around the time that a random output is replaced, however busy the machine is.
		watched := filepath.Join(out, fmt.Sprint(random.IntN(copies), ".txt"))
		before, err := os.Stat(watched)
		testkit.Must(t, err)
		cmd := testkit.Command(dir, binary, "generate")
		testkit.Must(t, cmd.Start())
		waitFor(t, func() bool {
			now, err := os.Stat(watched)
			return err != nil || !os.SameFile(before, now) || now.Size() != before.Size()
		})
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()

		stale := 0
		for i := range copies {
			if content := testkit.Read(t, out, fmt.Sprint(i, ".txt")); content == old {
				stale++
			} else if content != fresh {
				t.Fatalf("kill %d: output %d is neither old nor new, with %d bytes", n, i, len(content))
			}
		}
		midway += min(stale, 1)
		run(t, dir, "generate").Want(t, 0)
		if entries, _ := os.ReadDir(out); len(entries) != copies {
			t.Fatalf("kill %d: the next run left %d files, want %d", n, len(entries), copies)
		}
	}
	if t.Logf("%d of 200 kills came between two outputs", midway); midway == 0 {
		t.Error("no kill came in time to test anything")
	}
}

func waitFor(t *testing.T, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(50 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting")
		}
	}
}

func TestGenerateKeepsModesAndTheTimesOfUnchangedFiles(t *testing.T) {
	dir := copiedProject(t)
	run(t, dir, "generate").Want(t, 0)
	unchanged, long := filepath.Join(dir, "out/0.txt"), time.Unix(1e9, 0)
	testkit.Must(t, os.Chtimes(unchanged, long, long))
	modes := map[string]os.FileMode{"out/1.txt": 0o600, "out/2.txt": 0o777, "out/3.txt": 0o444}
	for name, mode := range modes {
		testkit.Write(t, dir, testkit.Files{name: "stale"})
		testkit.Must(t, os.Chmod(filepath.Join(dir, name), mode))
	}
	run(t, dir, "generate").Want(t, 0, "3 templates written")
	for name, mode := range modes {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode() != mode {
			t.Errorf("%s lost its mode %v", name, mode)
		}
	}
	if info, err := os.Stat(unchanged); err != nil || !info.ModTime().Equal(long) {
		t.Error("an unchanged output was touched")
	}
}

func TestAWriteThatFailsLeavesTheOldOutput(t *testing.T) {
	dir := copiedProject(t)
	run(t, dir, "generate").Want(t, 0)
	testkit.Write(t, dir, testkit.Files{"source.txt": edition(1)})
	before := testkit.Snapshot(t, dir)

	// A limit on the size of files fails a write halfway, as a full disk does.
	testkit.Run(t, testkit.Command(dir, "sh", "-c", `ulimit -f 8; exec "$0" generate`, binary)).Want(t, 2, "out/0.txt: error: cannot write it", "20 failed")
	wantFiles(t, dir, before)

	testkit.Must(t, os.Chmod(filepath.Join(dir, "out"), 0o555))
	defer func() { testkit.Must(t, os.Chmod(filepath.Join(dir, "out"), 0o755)) }()
	cmd := testkit.Command(dir, binary, "generate")
	if os.Geteuid() == 0 { // whom no mode stops
		const nobody = 65534
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		for _, path := range []string{dir, filepath.Dir(dir), filepath.Dir(filepath.Dir(binary))} {
			testkit.Must(t, os.Chmod(path, 0o755))
		}
	}
	testkit.Run(t, cmd).Want(t, 2, "out/0.txt: error: cannot write it: permission denied")
	wantFiles(t, dir, before)
}

func TestAClosedPipeEndsQuietlyAndAFullOneDoesNot(t *testing.T) {
	dir := copiedProject(t)
	result := testkit.Run(t, testkit.Command(dir, "sh", "-c", `{ "$0" generate --stdout; echo "exit $?" >&2; } | head -n 1`, binary))
	if result.Stdout != "edition 000\n" || result.Stderr != "exit 2\n" {
		t.Errorf("got %+v", result)
	}
	if _, err := os.Stat("/dev/full"); err == nil {
		testkit.Run(t, testkit.Command(dir, "sh", "-c", `"$0" list > /dev/full`, binary)).Want(t, 2, "no space left")
	}
}

func TestAnInterruptEndsARunThatIsStuckInAProgram(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml": "processors: {stuck: {command: [sh, stuck.sh], timeout: 1h}}\ntargets: [{file: stuck.sh, to: out.yaml, processor: stuck}]",
		"stuck.sh":          "trap '' INT TERM\nexec 3> alive\nsleep 3600 &\n: > started\nwait\n",
		"out.yaml":          "old",
	})
	// The pipe reaches its end once every process that holds it is gone.
	testkit.Must(t, syscall.Mkfifo(filepath.Join(dir, "alive"), 0o666))
	gone := make(chan struct{})
	go func() { _, _ = os.ReadFile(filepath.Join(dir, "alive")); close(gone) }()

	cmd := testkit.Command(dir, binary, "generate")
	testkit.Must(t, cmd.Start())
	waitFor(t, func() bool { _, err := os.Stat(filepath.Join(dir, "started")); return err == nil })
	testkit.Must(t, cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 2 || testkit.Read(t, dir, "out.yaml") != "old" {
		t.Errorf("the run ended with %v", cmd.ProcessState)
	}
	select {
	case <-gone:
	case <-time.After(time.Minute):
		t.Error("the plugin or its child outlived the run")
	}
}
