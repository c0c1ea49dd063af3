package cluster

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// argument is one flag of one program, written NAME=VALUE.
type argument struct{ program, flag string }

var argumentsToTry = map[string][]string{
	"kube-apiserver": {
		"cloud-provider=external", "--profiling=false", "event_ttl=1h", "profiling=", "profiling=T",
		"apiserver-count=3", "apiserver-count=many", "request-timeout=60", "bind-address=localhost", "bind-address=::",
		"runtime-config=api/all", "audit-log-maxage=0x10", "insecure-port=0",
		"enable-admission-plugins=NodeRestriction,PodSecurityPolicy", "disable-admission-plugins=LimitRanger",
		"service-node-port-range=30000:32767", "service-node-port-range=30000+2767",
	},
	"kube-controller-manager": {
		"cloud-provider=external", "pod-eviction-timeout=1m", "kube-api-qps=fast", "node-cidr-mask-size=9999999999",
	},
	"kube-scheduler": {
		"port=0", "v=four", "feature-gates=AllBeta", "feature-gates=AllBeta=on", "feature-gates= AllBeta = false ,",
	},
	"kubelet": {
		"cloud-config=/etc/cloud.conf", "container-runtime=remote", "kube-reserved=cpu:1",
		"eviction-hard=memory.available=1Gi", "eviction-hard=memory.available<1Gi",
		"register-with-taints=a=b", "register-with-taints=a:NoExecute", "feature-gates=kube:AllBeta=true",
		"node-labels=node-role.kubernetes.io/a=", "node-labels=a.k8s.io/b=c", "node-labels=a.node.kubernetes.io/b=c",
		"node-labels=kubernetes.io/os=linux", "node-labels=cluster.x-k8s.io/a=b", "node-labels=a", "node-labels=a=b/c",
		"node-labels=a/b/c=d", "node-labels=node-restriction.kubernetes.io/a=b",
	},
}

// Lint must report a flag exactly if the real program refuses it. The programs on PATH decide the version.
func TestFlagsAgainstThePrograms(t *testing.T) {
	if _, err := exec.LookPath("kubelet"); err != nil {
		t.Skip("needs kubelet, kube-scheduler and kube-controller-manager on PATH")
	}
	version := strings.TrimSpace(strings.TrimPrefix(outputOf(t, "kube-apiserver", "--version"), "Kubernetes "))
	arguments := sampleOfTable(t)
	for program, flags := range argumentsToTry {
		for _, flag := range flags {
			arguments = append(arguments, argument{program, flag})
		}
	}
	reported, refused := lintArguments(t, version, arguments), 0
	for i, a := range arguments {
		complaint := a.complaint(t)
		if complaint != "" {
			refused++
		}
		if (complaint != "") != (reported[i] != "") {
			t.Errorf("%s --%s\nthe program says: %s\nlint says: %s", a.program, a.flag, complaint, reported[i])
		}
	}
	t.Logf("%s refuses %d of %d flags", version, refused, len(arguments))
}

// sampleOfTable draws names that only some versions have, and gives each to a program that may never have had it.
func sampleOfTable(t *testing.T) (arguments []argument) {
	values := map[string]string{
		"bool": "true", "duration": "1m", "ip": "127.0.0.1",
		"pairs": "a=1", "thresholds": "a<1", "taints": "a:NoSchedule",
	}
	random := rand.New(rand.NewPCG(1, 1))
	programs := []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"}
	var heading, covers []string
	for line := range strings.Lines(testkit.Read(t, "../../hack/template-gen/internal/lint/kube/programs.txt")) {
		row := append(strings.Fields(strings.Trim(line, "[]\n")), "")
		switch {
		case line[0] == '#':
		case line[0] == '[':
			heading = row[:len(row)-1]
		case heading[0] == "covers":
			covers = row[1:3]
		case heading[0] == "label" || slices.Equal(row[1:3], covers):
		case heading[0] == "plugin":
			arguments = append(arguments, argument{heading[1], "enable-admission-plugins=" + row[0]})
		case heading[0] == "gate":
			program := programs[random.IntN(len(programs))]
			gate := fmt.Sprintf("feature-gates=%s=%t", row[0], random.IntN(2) == 0)
			arguments = append(arguments, argument{program, gate})
		case values[row[3]] != "":
			arguments = append(arguments, argument{heading[1], row[0] + "=" + values[row[3]]})
		default:
			arguments = append(arguments, argument{heading[1], row[0] + "=1"})
		}
	}
	random.Shuffle(len(arguments), func(i, j int) { arguments[i], arguments[j] = arguments[j], arguments[i] })
	return arguments[:60]
}

var complaint = regexp.MustCompile(`(?m)^.*(unknown flag|bad flag syntax|invalid argument|unrecognized feature gate|feature is locked|` +
	`missing bool value|invalid value of|is unknown|invalid node labels|labels specified with --node-labels).*`)

// complaint runs the program so that it exits once it has read its flags.
func (a argument) complaint(t *testing.T) string {
	stop := []string{"--version"}
	switch {
	case a.program == "kubelet": // it checks its flags before it reads this file
		stop = []string{"--config=" + filepath.Join(t.TempDir(), "missing")}
	case strings.Contains(a.flag, "admission-plugins"): // it checks these when it also finds that it has no etcd
		stop = []string{"--cert-dir=" + t.TempDir(), "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"}
	}
	return complaint.FindString(outputOf(t, a.program, append(stop, "--"+a.flag)...))
}

func outputOf(t *testing.T, program string, args ...string) string {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = []string{}
	said, err := command.CombinedOutput()
	if len(said) == 0 {
		t.Fatalf("%s: %v", program, err)
	}
	return string(said)
}

// lintArguments returns what lint says of each argument. Each is in an object on a line of its own.
func lintArguments(t *testing.T, version string, arguments []argument) map[int]string {
	sections := map[string]string{
		"kube-apiserver":          "clusterConfiguration: {apiServer: {extraArgs: %s}}",
		"kube-controller-manager": "clusterConfiguration: {controllerManager: {extraArgs: %s}}",
		"kube-scheduler":          "clusterConfiguration: {scheduler: {extraArgs: %s}}",
		"kubelet":                 "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: %s}}",
	}
	var template strings.Builder
	for i, a := range arguments {
		name, value, _ := strings.Cut(a.flag, "=")
		config := fmt.Sprintf(sections[a.program], fmt.Sprintf("[{name: %q, value: %q}]", name, value))
		fmt.Fprintf(&template, "--- {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane, "+
			"metadata: {name: a%d}, spec: {version: %s, kubeadmConfigSpec: {%s}}}\n", i, version, config)
	}
	dir := testkit.Project(t, testkit.Files{"flags.yaml": template.String()})
	var report struct {
		Findings []struct {
			Rule, Message string
			Line          int
		}
	}
	result := testkit.Run(t, testkit.Command(dir, binary, "lint", "--format", "json", "flags.yaml"))
	testkit.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	reported := map[int]string{}
	for _, f := range report.Findings {
		if f.Rule == "node-flag" {
			reported[f.Line-1] = f.Message
		}
	}
	return reported
}
