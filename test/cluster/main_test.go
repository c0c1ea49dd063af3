// Package cluster compares lint and the impact on users with the real thing: kube-apiserver, etcd and Cluster API's
// own code. The servers listen on loopback only. `make test-cluster` runs these tests.
package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

var (
	binary  string // the template-gen under test
	scratch string
	running *managementCluster
)

func TestMain(m *testing.M) {
	if os.Getenv("TEMPLATE_GEN_CLUSTER") != "1" {
		fmt.Println("skipped: run `make test-cluster`")
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "template-gen-cluster"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	binary = filepath.Join(scratch, "template-gen")
	if err := errors.Join(build("../..", "./hack/template-gen", binary), os.Setenv("TEMPLATE_GEN_CACHE", filepath.Join(scratch, "cache"))); err != nil {
		panic(err)
	}
	m.Run()
	if running != nil {
		if err := errors.Join(running.questions.Close(), running.process.Wait()); err != nil {
			panic(err)
		}
	}
}

func build(module, program, output string) error {
	if said, err := exec.Command("go", "-C", module, "build", "-ldflags=-s -w", "-o", output, program).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, said)
	}
	return nil
}

// clusterAPI is the directory of the pinned Cluster API module.
var clusterAPI = sync.OnceValues(func() (string, error) {
	dir, err := exec.Command("go", "-C", "../../tools", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Output()
	return strings.TrimSpace(string(dir)), err
})

// managementCluster is a running tools/management.
type managementCluster struct {
	mu        sync.Mutex
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *json.Decoder
}

var start = sync.OnceValue(func() error {
	module, err := clusterAPI()
	program := filepath.Join(scratch, "management")
	if err := errors.Join(err, build("../../tools", "./management", program)); err != nil {
		return err
	}
	process := exec.Command(program, "-cluster-api", module, "testdata/crds")
	process.Stderr = os.Stderr
	questions, noInput := process.StdinPipe()
	answers, noOutput := process.StdoutPipe()
	if err := errors.Join(noInput, noOutput, process.Start()); err != nil {
		return err
	}
	running = &managementCluster{process: process, questions: questions, answers: json.NewDecoder(answers)}
	return nil
})

// management returns the cluster that all tests share. It has Cluster API, and the CRDs in testdata/crds.
func management(t testing.TB) *managementCluster {
	t.Helper()
	testkit.Must(t, start())
	return running
}

// Refusal returns why the cluster would not create an object, or "". Nothing is stored.
func (c *managementCluster) Refusal(t testing.TB, object any) (reason string) {
	t.Helper()
	c.ask(t, object, &reason)
	return reason
}

// updateOutcome is what happens when one version of an object is applied over another.
type updateOutcome struct {
	Refusal  string
	Outdated []string // the machines that would be replaced: first, joined or workers
}

// Update stores an object that the cluster takes, and tries to apply another version over it.
func (c *managementCluster) Update(t testing.TB, old, now any) (outcome updateOutcome) {
	t.Helper()
	c.ask(t, map[string]any{"old": old, "new": now}, &outcome)
	return outcome
}

func (c *managementCluster) ask(t testing.TB, question, answer any) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	testkit.Must(t, json.NewEncoder(c.questions).Encode(question))
	testkit.Must(t, c.answers.Decode(answer))
}
