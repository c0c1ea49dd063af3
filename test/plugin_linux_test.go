package test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/template-gen/template-gen/test/testkit"
)

// runInTerminal runs template-gen in the foreground of a new pseudo-terminal, on which typed has been typed.
func runInTerminal(t *testing.T, dir, typed string, args ...string) testkit.Result {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("there is no pseudo-terminal: %v", err)
	}
	defer keyboard.Close()
	var number uint32
	for _, request := range []uintptr{syscall.TIOCSPTLCK, syscall.TIOCGPTN} { // unlock it, and get its number
		if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, keyboard.Fd(), request, uintptr(unsafe.Pointer(&number))); errno != 0 {
			t.Fatal(errno)
		}
	}
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	testkit.Must(t, err)
	defer terminal.Close()
	_, err = io.WriteString(keyboard, typed)
	testkit.Must(t, err)

	var stdout, stderr strings.Builder
	cmd := testkit.Command(dir, binary, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testkit.Must(t, cmd.Start())
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop() // a hang fails as "interrupted"
	_ = cmd.Wait()                                                                            // the caller checks the code
	return testkit.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// As sudo and ssh do, the script opens the terminal itself.
const promptingScript = "stty -echo </dev/tty && read answer </dev/tty && echo \"got $answer\" >&2\n"

func TestReleasePluginCanPrompt(t *testing.T) {
	t.Parallel()
	files := releasable("")
	files["template-gen.yaml"] = strings.Replace(files["template-gen.yaml"], "type: infrastructure", "type: infrastructure, plugin: [sh, ask.sh], config: {}", 1)
	files["ask.sh"] = promptingScript
	runInTerminal(t, testkit.Project(t, files), "yes\n", "release", "v0.14.0").Want(t, 0, "got yes")
}

func TestProcessorOrRunTargetThatPromptsFailsAtOnce(t *testing.T) {
	t.Parallel()
	dir := testkit.Project(t, testkit.Files{
		"t.yaml": "a: b\n", "ask.sh": promptingScript,
		"template-gen.yaml": "processors: {asks: {command: [sh, ask.sh], timeout: 1h}}\ntargets: [{run: [sh, ask.sh], to: out.yaml, timeout: 1h}]\n",
	})
	runInTerminal(t, dir, "yes\n", "render", "t.yaml", "--processor", "asks", "--no-env").Want(t, 2, "runs without a terminal")
	runInTerminal(t, dir, "yes\n", "generate").Want(t, 2, "runs without a terminal")
}
