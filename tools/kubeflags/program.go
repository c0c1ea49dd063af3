package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"
)

// program is one of Kubernetes' programs on disk.
type program struct{ dir, name string }

func (p program) path() string { return filepath.Join(p.dir, p.name) }

// command has no environment, so that the program finds no cluster through it.
func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, p.path(), args...)
	command.Env = []string{}
	return command
}

// run returns all that the program prints. Most of these runs are meant to fail.
func (p program) run(args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	said, err := p.command(ctx, args...).CombinedOutput()
	if len(said) == 0 {
		return fmt.Sprint(err)
	}
	return string(said)
}

var endedAsPlanned = regexp.MustCompile(`(?m)^Kubernetes v|failed to load [kK]ubelet config file`)

// refusal lets the program read some flags and exit. It returns the complaint, or "" if there is none.
func (p program) refusal(args ...string) string {
	stop := "--version"
	if p.name == kubelet { // it checks its gates after --version, and before it reads this file
		stop = "--config=" + filepath.Join(p.dir, "no-such-file")
	}
	said := p.run(append([]string{stop}, args...)...)
	if endedAsPlanned.MatchString(said) {
		return ""
	}
	return said
}

func (p program) version() (version string, minor int, err error) {
	said := p.run("--version")
	match := regexp.MustCompile(`v1\.(\d+)\.\d+`).FindStringSubmatch(said)
	if match == nil {
		return "", 0, fmt.Errorf("%s --version: %s", p.path(), said)
	}
	minor, err = strconv.Atoi(match[1])
	return match[0], minor, err
}
