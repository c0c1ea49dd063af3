package test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/test/testkit"
)

// shell runs programs with nothing in their environment but some values and an empty home.
type shell struct {
	t      *testing.T
	dir    string
	values map[string]string
}

func (s shell) run(stdin, program string, args ...string) testkit.Result {
	s.t.Helper()
	cmd := testkit.Command(s.dir, program, args...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), []string{"HOME=" + s.dir, "CLUSTERCTL_DISABLE_VERSIONCHECK=true"}
	for name, value := range s.values {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return testkit.Run(s.t, cmd)
}

func (s shell) clusterctl(template string, args ...string) testkit.Result {
	s.t.Helper()
	return s.run(template, testkit.Tool(s.t, "clusterctl"), slices.Concat([]string{"generate"}, args, []string{"--from", "-"})...)
}

type listedVariable struct {
	Name     string
	Required bool
}

func (s shell) variables(template string, args ...string) (all []listedVariable, names []string) {
	s.t.Helper()
	var report struct{ Variables []listedVariable }
	listed := s.run(template, binary, append([]string{"vars", "-", "--format", "json"}, args...)...).Want(s.t, 0)
	testkit.Must(s.t, json.Unmarshal([]byte(listed.Stdout), &report))
	for _, v := range report.Variables {
		names = append(names, v.Name)
	}
	return report.Variables, names
}

// bullets are the names in a list that clusterctl prints.
func bullets(printed string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^  - (\S+)`).FindAllStringSubmatch(printed, -1) {
		names = append(names, match[1])
	}
	return names
}

// renderedObjects reads a stream with Kubernetes' own library.
func renderedObjects(t testing.TB, stream string) (objects []any) {
	t.Helper()
	for _, document := range regexp.MustCompile(`(?m)^---.*\n`).Split(stream, -1) {
		var object any
		if testkit.Must(t, yaml.Unmarshal([]byte(document), &object)); object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func wantSameRendering(t testing.TB, got, want string) {
	t.Helper()
	// clusterctl ends with an empty line, which a last |+ scalar would take in.
	gotObjects, wantObjects := renderedObjects(t, got), renderedObjects(t, strings.TrimRight(want, "\n")+"\n")
	if len(gotObjects) != len(wantObjects) || len(wantObjects) == 0 {
		t.Fatalf("got %d objects, want %d", len(gotObjects), len(wantObjects))
	}
	for i := range wantObjects {
		if !reflect.DeepEqual(gotObjects[i], wantObjects[i]) {
			t.Fatalf("object %d is\n%.3000v\nwant\n%.3000v", i, fmt.Sprint(gotObjects[i]), fmt.Sprint(wantObjects[i]))
		}
	}
}

type renderCase struct {
	Name, Template, Output string
	Values                 map[string]string
	Variables, Error       *[]string
}

func (c renderCase) render(t *testing.T, args ...string) testkit.Result {
	for name, value := range c.Values {
		args = append(args, "--set", name+"="+value)
	}
	dir := testkit.Project(t, testkit.Files{"t.yaml": c.Template})
	return run(t, dir, append([]string{"render", "t.yaml", "--no-env"}, args...)...)
}

func TestVarsCases(t *testing.T) {
	for _, c := range testkit.Cases[[]renderCase](t, "vars.yaml") {
		t.Run(c.Name, func(t *testing.T) {
			if rendered := c.render(t); c.Error == nil {
				wantSameRendering(t, rendered.Want(t, 0).Stdout, c.Output)
			} else if rendered.Want(t, 2, *c.Error...).Stdout != "" {
				t.Errorf("a failed render printed %s", rendered.Stdout)
			}
			if c.Variables == nil {
				return
			}
			if _, names := (shell{t: t, dir: t.TempDir()}).variables(c.Template); !slices.Equal(names, *c.Variables) {
				t.Errorf("vars lists %v, want %v", names, *c.Variables)
			}
		})
	}
}

// TestVarsCorpus holds every built or hand-written template against clusterctl.
func TestVarsCorpus(t *testing.T) {
	corpus, seen := testkit.Shared(t, "corpus"), map[string]bool{}
	isTemplate := regexp.MustCompile(`/(cluster-template|clusterclass|infrastructure-azure/v1beta1/)[^/]*\.yaml$`)
	testkit.Must(t, fs.WalkDir(os.DirFS(corpus), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isTemplate.MatchString(name) {
			return err
		}
		template := testkit.Read(t, corpus, name)
		if seen[template] {
			return nil
		}
		seen[template] = true
		asCluster := len(seen)%8 == 0
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			compareWithClusterctl(t, template, asCluster)
		})
		return nil
	}))
	if len(seen) < 100 {
		t.Errorf("the corpus has only %d templates", len(seen))
	}
}

func compareWithClusterctl(t *testing.T, template string, asCluster bool) {
	s := shell{t, t.TempDir(), map[string]string{}}
	variables, names := s.variables(template)
	if want := bullets(s.clusterctl(template, "yaml", "--list-variables").Want(t, 0).Stdout); !slices.Equal(names, want) {
		t.Fatalf("vars lists %v, and clusterctl %v", names, want)
	}
	for i, v := range variables {
		if v.Required || i%3 == 0 {
			if s.values[v.Name] = fmt.Sprintf("v1.%d.0", i); strings.HasSuffix(v.Name, "COUNT") {
				s.values[v.Name] = "3"
			}
		}
	}
	wantSameRendering(t, s.run(template, binary, "render", "-").Want(t, 0).Stdout, s.clusterctl(template, "yaml").Want(t, 0).Stdout)
	if asCluster {
		s.compareAsCluster(template)
	}
}

func (s shell) compareAsCluster(template string) {
	s.t.Helper()
	got := s.run(template, binary, "render", "-", "--cluster", "demo", "--set", "NAMESPACE=no").Want(s.t, 0)
	want := s.clusterctl(template, "cluster", "demo", "--target-namespace", "no").Want(s.t, 0)
	wantSameRendering(s.t, got.Stdout, want.Stdout)
}

func TestClusterFlagActsAsClusterctl(t *testing.T) {
	const template = `apiVersion: example.test/v1
kind: Widget
metadata: {name: "${CLUSTER_NAME}", namespace: other, labels: }
spec:
  workers: ${WORKER_MACHINE_COUNT:=2}
  planes: ${CONTROL_PLANE_MACHINE_COUNT}
  names: ["${NAMESPACE}", "${cluster_name}", "${ZONE}", "${KUBERNETES_VERSION}"]
  spelled: [007, no, "no", 1.30]
  texts:
  - >
    folded
      indented
    end
  - |2
      starts with spaces
    end
---
{apiVersion: v1, kind: Namespace, metadata: {name: other}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: c, namespace: other}
spec: {dnsNames: [hook.other.svc]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: b}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: r}
subjects: [{kind: ServiceAccount, name: s, namespace: other}, {kind: User, name: u}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: w, annotations: {cert-manager.io/inject-ca-from: other/c}}
webhooks: [{name: w, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {name: hook, namespace: other}}}]
`
	for _, values := range []map[string]string{
		{"ZONE": "z", "KUBERNETES_VERSION": "v1.31.0"},
		{"ZONE": "", "KUBERNETES_VERSION": "v1.31.0", "WORKER_MACHINE_COUNT": "010", "CLUSTER_NAME": "loses", "NAMESPACE": "loses"},
	} {
		shell{t, t.TempDir(), values}.compareAsCluster(template)
	}

	s := shell{t: t, dir: t.TempDir()}
	listed := s.clusterctl(strings.ReplaceAll(template, "cluster_name", "ZONE"), "cluster", "demo", "--target-namespace", "a", "--list-variables").Want(t, 0)
	required, _, _ := strings.Cut(listed.Stdout, "Optional")
	variables, _ := s.variables(template, "--cluster", "demo")
	for _, v := range variables {
		if v.Required != slices.Contains(bullets(required), v.Name) {
			t.Errorf("%+v, but clusterctl prints\n%s", v, listed.Stdout)
		}
	}
}

// clusterctl adds the classes only to a template of a provider's repository, so the files are laid out as one.
func TestClusterFlagPutsTheClassFirst(t *testing.T) {
	const (
		release = "infrastructure-toy/v1.0.0/"
		cluster = "---\n{apiVersion: cluster.x-k8s.io/%s, kind: Cluster, metadata: {name: '${CLUSTER_NAME}%s'}, spec: {topology: {version: v1.34.0, %s}}}\n"
		class   = "---\napiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nmetadata: {name: %s, namespace: own}\n" +
			"---\n{apiVersion: toys.example/v1, kind: ToyTemplate, metadata: {name: %[1]s}, spec: ['${NAMESPACE}', '${ZONE}', '$${KEPT}']}"
	)
	flavors := map[string]string{
		"v1beta1":   fmt.Sprintf(cluster, "v1beta1", "", "class: small"),
		"variable":  fmt.Sprintf(cluster, "v1beta2", "", "classRef: {name: '${CLASS:=large}'}"),
		"elsewhere": fmt.Sprintf(cluster, "v1beta2", "", "classRef: {name: small, namespace: classes}"),
		"two":       fmt.Sprintf(cluster, "v1beta1", "-a", "class: small, classNamespace: classes") + fmt.Sprintf(cluster, "v1beta2", "-b", "classRef: {name: large}"),
	}
	s := shell{t, t.TempDir(), map[string]string{"ZONE": "north"}}
	testkit.Write(t, s.dir, testkit.Files{
		".cluster-api/clusterctl.yaml":      fmt.Sprintf("providers: [{name: toy, type: InfrastructureProvider, url: %q}]\n", filepath.Join(s.dir, release, "components.yaml")),
		release + "metadata.yaml":           "{apiVersion: clusterctl.cluster.x-k8s.io/v1alpha3, kind: Metadata, releaseSeries: [{major: 1, minor: 0, contract: v1beta2}]}\n",
		release + "clusterclass-small.yaml": fmt.Sprintf(class, "small"),
		release + "clusterclass-large.yaml": fmt.Sprintf(class, "large"),
	})
	for flavor, template := range flavors {
		file := release + "cluster-template-" + flavor + ".yaml"
		testkit.Write(t, s.dir, testkit.Files{file: template})
		got := s.run("", binary, "render", file, "--cluster", "demo", "--set", "NAMESPACE=team").Want(t, 0, "ToyTemplate")
		want := s.run("", testkit.Tool(t, "clusterctl"), "generate", "cluster", "demo", "--infrastructure", "toy:v1.0.0", "--flavor", flavor, "--target-namespace", "team")
		wantSameRendering(t, got.Stdout, want.Want(t, 0).Stdout)
	}
}

func TestValuesAreFoundAsClusterctlFindsThem(t *testing.T) {
	const template = "{apiVersion: v1, kind: W, spec: ['${lower}', '${BOTH}', '${InConfig}', '${NIL:=d}', 'x${LIST}', '${OUTER:=${INNER}}', '${only:=d}']}\n"
	for _, config := range []string{".cluster-api/clusterctl.yaml", ".config/cluster-api/clusterctl.yml"} {
		dir := testkit.Project(t, testkit.Files{config: "BOTH: config\nINCONFIG: config\nNIL:\nLIST: [a]\n---\nINCONFIG: second document\nONLY: second document\n"})
		s := shell{t, dir, map[string]string{"LOWER": "upper", "lower": "lower", "BOTH": "env", "INNER": "inner", "only": "lower"}}
		wantSameRendering(t, s.run(template, binary, "render", "-").Want(t, 0).Stdout, s.clusterctl(template, "yaml").Want(t, 0).Stdout)
	}
}

func randomExpression(t *rapid.T, depth int) string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "piece") }
	name := pick("A", "B", "EMPTY", "UNSET", "GONE")
	operand := func() string {
		if depth < 2 && pick("text", "text", "nested") == "nested" {
			return randomExpression(t, depth+1)
		}
		return pick("1", ".", "v", "a b", "*.", ".*", `""`, "-1", `\/`, "$$", "é")
	}
	switch pick("default", "function", "replace", "plain", "substring", "spaced", "text") {
	case "default":
		return "${" + name + pick(":=", "=", ":-", ":+", ":?") + pick(operand(), operand()+operand(), "") + "}"
	case "function":
		return "${" + pick(name+pick("#", "##", "%", "%%")+operand(), name+pick("^", "^^", ",", ",,"), "#"+name) + "}"
	case "replace":
		return "${" + name + pick("/", "//", "/#", "/%") + operand() + "/" + operand() + "}"
	case "substring":
		return "${" + name + ":" + pick("0", "2", "9", " -2") + pick("", ":1", ":30") + "}"
	case "spaced":
		return pick("${ ", "${", "$${ ") + name + pick(" }", "}")
	case "text":
		return pick("$", "$$", "$A", `\\`, "}", "$(x)", " ")
	}
	return "${" + name + "}"
}

func TestRandomExpressionsAgreeWithClusterctl(t *testing.T) {
	s := shell{t, t.TempDir(), map[string]string{"A": "v1.31.2", "B": "Ab/c d", "EMPTY": ""}}
	outcomes := map[string]int{}
	testkit.Property(t, "40", func(r *rapid.T) {
		template := "apiVersion: v1\nkind: Widget\nspec: |\n"
		for range 3 {
			template += "  x" + randomExpression(r, 0) + randomExpression(r, 0) + "x\n"
		}
		template += rapid.SampledFrom([]string{"", "", "", "", "", "", "", "", "", "", "# ${A-x}", "# ${A", "# ${A.x}", "# ${A :=x}"}).Draw(r, "fault")
		got, want := s.run(template, binary, "render", "-"), s.clusterctl(template, "yaml")
		missing := regexp.MustCompile(`value for variables \[(.*?)\]`).FindStringSubmatch(want.Stderr)
		switch {
		case (got.Code == 0) != (want.Code == 0), missing != nil && !strings.Contains(got.Stderr, "is given for "+missing[1]+"\n"):
			r.Fatalf("%s\nrender: %s\nclusterctl: %s", template, got.Output(), want.Output())
		case missing != nil:
			outcomes["missing"]++
		case got.Code != 0:
			outcomes["malformed"]++
			return
		case !reflect.DeepEqual(renderedObjects(t, got.Stdout), renderedObjects(t, want.Stdout)):
			r.Fatalf("%s\nrender: %s\nclusterctl: %s", template, got.Stdout, want.Stdout)
		default:
			outcomes["rendered"]++
		}
		_, names := s.variables(template)
		if want := bullets(s.clusterctl(template, "yaml", "--list-variables").Stdout); !slices.Equal(names, want) {
			r.Fatalf("%s\nvars lists %v, and clusterctl %v", template, names, want)
		}
	})
	if t.Log(outcomes); len(outcomes) < 3 {
		t.Errorf("some outcome was never met: %v", outcomes)
	}
}

func TestRenderedFileIsPrivate(t *testing.T) {
	dir := testkit.Project(t, testkit.Files{
		"t.yaml":            "password: ${P}\n",
		"template-gen.yaml": "targets: [{file: t.yaml, to: generated.yaml, processor: envsubst}]\n",
	})
	run(t, dir, "render", "t.yaml", "--set", "P=x", "-o", "new/rendered.yaml").Want(t, 0)
	run(t, dir, "generate", "--set", "P=x").Want(t, 0)
	for _, name := range []string{"new/rendered.yaml", "generated.yaml"} {
		info, err := os.Stat(filepath.Join(dir, name))
		if testkit.Must(t, err); info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
}
