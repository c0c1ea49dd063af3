package test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// An edit of this many files lasts long enough to be stopped in the middle.
const editedFiles = 60

// editCase is a command that edits many files. It replaces first before it replaces last.
type editCase struct {
	args        []string
	first, last string
	fixed, each testkit.Files // # in each stands for a number
}

const (
	oldWidget = "apiVersion: example.io/v1\nkind: Widget\nmetadata:\n  name: w#\nspec:\n  size: 1\n"
	newWidget = "apiVersion: example.io/v1\nkind: Widget\nmetadata:\n  name: w#\nspec:\n  size: 2\n"
)

var editCases = map[string]editCase{
	"convert": {
		args: []string{"convert", "rules.yaml", "--force"}, first: "in/00/a.yaml", last: "out/59.yaml",
		fixed: testkit.Files{
			"template-gen.yaml": "targets: [{from: 'in/*', to: 'out/{name}.yaml'}]\n",
			"rules.yaml":        "version: 1\nkinds:\n  example.io/Widget: {from: v1, to: v2}\n",
		},
		each: testkit.Files{"in/#/kustomization.yaml": "resources: [a.yaml]\n", "in/#/a.yaml": oldWidget, "out/#.yaml": oldWidget},
	},
	"lint --fix": {
		args: []string{"lint", "--fix"}, first: "in/00/kustomization.yaml", last: "out/59.yaml",
		fixed: testkit.Files{"template-gen.yaml": "targets: [{from: 'in/*', to: 'out/{name}.yaml'}]\n"},
		each: testkit.Files{
			"in/#/kustomization.yaml": "resources: [a.yaml]\npatches:\n- target: {kind: Widget, version: v0}\n  patch: |\n    - {op: add, path: /spec/size, value: 2}\n",
			"in/#/a.yaml":             oldWidget, "out/#.yaml": oldWidget,
		},
	},
	"split": {
		args: []string{"split", "--out", "in", "flat"}, first: "in/default/kustomization.yaml", last: "in/f59/kustomization.yaml",
		fixed: testkit.Files{"flat/cluster-template.yaml": strings.ReplaceAll(oldWidget, "#", "")},
		each:  testkit.Files{"flat/cluster-template-f#.yaml": strings.ReplaceAll(oldWidget, "#", "") + "  flavor: f#\n"},
	},
	"addon upgrade": {
		args: []string{"addon", "upgrade", "cni", "--base", "next"}, first: "cni/base/00.yaml", last: "cni/base/59.yaml",
		each: testkit.Files{"cni/base/#.yaml": oldWidget, "next/#.yaml": newWidget},
	},
}

func (c editCase) files() testkit.Files {
	files := testkit.Files{}
	maps.Copy(files, c.fixed)
	for i := range editedFiles {
		number := strings.NewReplacer("#", fmt.Sprintf("%02d", i))
		for name, content := range c.each {
			files[number.Replace(name)] = number.Replace(content)
		}
	}
	return files
}

// finished is the project after a run that nothing disturbed.
func (c editCase) finished(t *testing.T) testkit.Files {
	t.Helper()
	dir := testkit.Project(t, c.files())
	run(t, dir, c.args...).Want(t, 0)
	return testkit.Snapshot(t, dir)
}

// stoppedHalfway starts the command, and returns it suspended between two of its renames.
// resume sends it a signal, lets it go on, and gives its exit code.
func (c editCase) stoppedHalfway(t *testing.T) (dir string, resume func(syscall.Signal) int) {
	t.Helper()
	before := c.files()
	for range 50 {
		dir := testkit.Project(t, before)
		isEdited := func(name string) bool {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			return string(data) != before[name]
		}
		cmd := testkit.Command(dir, binary, c.args...)
		testkit.Must(t, cmd.Start())
		waitFor(t, func() bool { return isEdited(c.first) })
		testkit.Must(t, cmd.Process.Signal(syscall.SIGSTOP))
		waitFor(t, func() bool {
			status := testkit.Read(t, fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			return strings.Contains(status, "(stopped)") || strings.Contains(status, "(zombie)")
		})
		resume := func(signal syscall.Signal) int {
			_, _ = cmd.Process.Signal(signal), cmd.Process.Signal(syscall.SIGCONT) // it may have ended
			_ = cmd.Wait()
			return cmd.ProcessState.ExitCode()
		}
		if !isEdited(c.last) {
			return dir, resume
		}
		resume(syscall.SIGKILL)
	}
	t.Fatal("no run was stopped in time")
	return "", nil
}

func (c editCase) killedHalfway(t *testing.T) string {
	t.Helper()
	dir, resume := c.stoppedHalfway(t)
	resume(syscall.SIGKILL)
	return dir
}

func TestAKilledEditIsFinishedByTheNextRun(t *testing.T) {
	for name, edit := range editCases {
		t.Run(name, func(t *testing.T) {
			want := edit.finished(t)
			dir := edit.killedHalfway(t)
			run(t, dir, edit.args...).Want(t, 0, "its edit is now finished")
			wantFiles(t, dir, want)
		})
	}
}

func TestOtherCommandsNoticeAKilledEdit(t *testing.T) {
	edit := editCases["convert"]
	want := edit.finished(t)
	for _, args := range [][]string{{"generate"}, {"lint", "--fix"}, {"init", "--update"}} {
		dir := edit.killedHalfway(t)
		half := testkit.Snapshot(t, dir)
		run(t, dir, "convert", "rules.yaml", "--dry-run").Want(t, 2, "stopped halfway")
		run(t, filepath.Join(dir, "in"), "verify").Want(t, 2, "../.template-gen-edit: error:")
		wantFiles(t, dir, half)
		run(t, dir, args...).Want(t, 0, "its edit is now finished")
		wantFiles(t, dir, want)
	}
}

func TestInitFinishesAKilledSplit(t *testing.T) {
	dir := editCases["split"].killedHalfway(t)
	run(t, dir, "init").Want(t, 0, "its edit is now finished")
	run(t, dir, "verify", "--ignore-formatting").Want(t, 0, "61 templates")
}

func TestVerifyAndGenerateNoticeAKilledSplit(t *testing.T) {
	dir := editCases["split"].killedHalfway(t)
	testkit.Write(t, dir, testkit.Files{"template-gen.yaml": "targets: [{from: 'in/*', to: 'out/{name}.yaml'}]\n"})
	run(t, dir, "verify").Want(t, 2, "in/.template-gen-edit: error:", "stopped halfway")
	run(t, dir, "generate").Want(t, 0, "its edit is now finished", "61 templates written")
}

func TestAKilledEditOverwritesNoLaterChange(t *testing.T) {
	edit := editCases["convert"]
	dir := edit.killedHalfway(t)
	testkit.Write(t, dir, testkit.Files{edit.last: "changed by hand\n"})
	half := testkit.Snapshot(t, dir)
	run(t, dir, edit.args...).Want(t, 2, edit.last+": error:", "cannot be finished")
	wantFiles(t, dir, half)

	// Restoring the files, as the message advises, ends the edit.
	testkit.Write(t, dir, edit.files())
	run(t, dir, "generate").Want(t, 0, "60 templates are up to date")
	wantFiles(t, dir, edit.files())
}

func TestAnEditThatWasPartlyRestoredIsUndone(t *testing.T) {
	edit := editCases["convert"]
	dir := edit.killedHalfway(t)
	for testkit.Read(t, dir, "in/01/a.yaml") == edit.files()["in/01/a.yaml"] { // two files must have the edit
		dir = edit.killedHalfway(t)
	}
	testkit.Write(t, dir, testkit.Files{edit.first: edit.files()[edit.first]})
	run(t, dir, "generate").Want(t, 0, "its edit is now undone")
	wantFiles(t, dir, edit.files())
}

func TestASignalDuringTheRenamesLetsTheCommandFinish(t *testing.T) {
	for _, name := range []string{"convert", "lint --fix"} {
		edit := editCases[name]
		dir, resume := edit.stoppedHalfway(t)
		if code := resume(syscall.SIGTERM); code != 0 {
			t.Errorf("%s: exit code %d", name, code)
		}
		wantFiles(t, dir, edit.finished(t))
	}
}

func TestGenerateWaitsForAnEditBesideIt(t *testing.T) {
	edit := editCases["convert"]
	dir, resume := edit.stoppedHalfway(t)
	generate := testkit.Command(dir, binary, "generate")
	testkit.Must(t, generate.Start())
	waitFor(t, func() bool { // until it waits for the lock, or has ended without
		pid := generate.Process.Pid
		return strings.Contains(testkit.Read(t, "/proc/locks"), fmt.Sprintf(" WRITE %d ", pid)) ||
			strings.Contains(testkit.Read(t, fmt.Sprintf("/proc/%d/status", pid)), "(zombie)")
	})
	if code := resume(syscall.SIGCONT); code != 0 {
		t.Errorf("convert's exit code is %d", code)
	}
	testkit.Must(t, generate.Wait())
	wantFiles(t, dir, edit.finished(t))
}

func TestAnEditWhoseReportIsLostDoesNotSayThatNothingWasWritten(t *testing.T) {
	dir := testkit.Project(t, editCases["convert"].files())
	testkit.Run(t, testkit.Command(dir, "sh", "-c", `"$0" convert rules.yaml --force > /dev/full`, binary)).Want(t, 0, "cannot write the result")
}

func TestAnEditOverwritesNoFileThatWasSavedMeanwhile(t *testing.T) {
	files := editCases["convert"].files()
	files["template-gen.yaml"] = "processors: {editor: {command: [sh, save.sh]}}\ntargets: [{from: in/00, to: out/00.yaml, processor: editor}]\n"
	files["save.sh"] = "echo '# saved' >> in/00/a.yaml\n" + `echo '{"version": 1, "variables": [], "output": "a: b"}'`
	dir := testkit.Project(t, files)
	run(t, dir, "convert", "rules.yaml", "--force").Want(t, 2, "in/00/a.yaml: error: this file was changed while the command ran")
}
