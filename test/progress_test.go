//go:build linux

package test

import (
	"bufio"
	"os/exec"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestATerminalShowsProgressAndColour(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil {
		t.Skip("this test needs util-linux's script, for a terminal")
	}
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml": "processors: {slow: {command: [sh, slow.sh]}}\ntargets: [{file: slow.sh, to: out.txt, processor: slow}]",
		"slow.sh":           "until test -e seen; do sleep 0.05; done; exit 1\n",
	})
	onTerminal := func(env string) *exec.Cmd {
		cmd := testkit.Command(dir, "script", "--quiet", "--command", `"$TOOL" generate`, "/dev/null")
		cmd.Env = append(cmd.Env, "TERM=xterm", "TOOL="+binary, env)
		return cmd
	}
	cmd := onTerminal("NO_COLOR=")
	screen, err := cmd.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, cmd.Start())
	reader := bufio.NewReader(screen)
	progress, _ := reader.ReadString('1') // the build lasts until this has been seen
	testkit.Write(t, dir, testkit.Files{"seen": ""})
	rest, _ := reader.ReadString(0)
	testkit.Must(t, cmd.Wait())
	if !strings.HasSuffix(progress, "building: 0 of 1") || !strings.HasPrefix(rest, "\r\x1b[K") || !strings.Contains(rest, "\x1b[31m") {
		t.Errorf("the terminal got %q and then %q", progress, rest)
	}
	if plain := testkit.Run(t, onTerminal("NO_COLOR=1")).Stdout; strings.Contains(plain, "\x1b[31m") || !strings.Contains(plain, "failed") {
		t.Errorf("with NO_COLOR the terminal got %q", plain)
	}
}
