package cluster

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/template-gen/template-gen/test/testkit"
)

// topologyTrial is a class, its templates and a Cluster, with their variables filled in.
type topologyTrial struct {
	name    string
	objects []any
	isValid bool // Cluster API must accept it, or edits to it would show nothing
}

// topologyAnswer is what tools/topology prints for a file.
type topologyAnswer struct {
	RefusedBy, Reason      string
	WorkerClasses, Lacking []string
	HasExternalPatch       bool
	Objects                map[string]any
}

type topologyFinding struct {
	Rule, Severity, File, Message string
	Notes                         []struct{ Text string }
}

func (f topologyFinding) isError() bool { return f.Severity == "error" }

var buildTopology = sync.OnceValue(func() error { return build("../../tools", "./topology", filepath.Join(scratch, "topology")) })

// crdDirs returns the directories of Cluster API's CRDs.
func crdDirs(t *testing.T) (dirs []string) {
	module, err := clusterAPI()
	testkit.Must(t, err)
	for _, manager := range []string{"core", "bootstrap/kubeadm", "controlplane/kubeadm"} {
		dirs = append(dirs, filepath.Join(module, manager, "config/crd/bases"))
	}
	return dirs
}

// compareTopologies gives each trial to lint, to render --topology and to Cluster API's own code.
func compareTopologies(t *testing.T, trials []topologyTrial, providerCRDs ...string) {
	crds := append(crdDirs(t), providerCRDs...)
	var templates []string
	for _, each := range trials {
		templates = append(templates, asStream(t, each.objects))
	}
	dir, findings := lintTopologies(t, templates, crds)
	answers := askTopology(t, dir, len(trials), crds)
	tally := map[string]int{}
	for i, each := range trials {
		answer := answers[i]
		if answer.RefusedBy == "" {
			if reason := kubeadmRefusal(t, each.objects); reason != "" {
				answer.RefusedBy, answer.Reason = "API server", reason
			} else if reason := kubeadmRefusal(t, slices.Collect(maps.Values(answer.Objects))); reason != "" {
				answer.RefusedBy, answer.Reason = "API server", "the controller's "+reason
			}
		}
		outcome, difference := compareVerdicts(answer, findings[i])
		if outcome == acceptedByBoth {
			difference = compareTemplates(t, testkit.Run(t, testkit.Command(dir, binary, "render", "--no-env", "--topology", topologyFile(i))), answer)
		}
		if each.isValid && answer.RefusedBy != "" {
			difference = "Cluster API refuses it as it is: " + answer.Reason
		}
		if tally[outcome]++; difference != "" {
			t.Errorf("%s: %s", each.name, difference)
		}
	}
	t.Logf("%d trials: %v", len(trials), tally)
}

// askTopology runs tools/topology on the first few topologyFiles of a directory.
func askTopology(t *testing.T, dir string, files int, crds []string) []topologyAnswer {
	args := []string{"-crds", strings.Join(crds, string(filepath.ListSeparator))}
	for i := range files {
		args = append(args, topologyFile(i))
	}
	testkit.Must(t, buildTopology())
	printed := testkit.Run(t, testkit.Command(dir, filepath.Join(scratch, "topology"), args...)).Want(t, 0).Stdout
	answers, decoder := make([]topologyAnswer, files), json.NewDecoder(strings.NewReader(printed))
	for i := range answers {
		testkit.Must(t, decoder.Decode(&answers[i]))
	}
	return answers
}

var kubeadmAnswers = map[string]string{}

// kubeadmRefusal asks the management cluster about the objects of kubeadm's kinds, which tools/topology does not validate.
func kubeadmRefusal(t *testing.T, objects []any) string {
	for _, object := range objects {
		if !strings.HasPrefix(fmt.Sprint(object.(map[string]any)["kind"]), "Kubeadm") {
			continue
		}
		object = with(object, []string{"metadata", "namespace"}, deleted{})
		key := encode(t, object)
		if _, isAsked := kubeadmAnswers[key]; !isAsked {
			kubeadmAnswers[key] = management(t).Refusal(t, object)
		}
		if kubeadmAnswers[key] != "" {
			return kubeadmAnswers[key]
		}
	}
	return ""
}

const acceptedByBoth = "accepted by both"

// undeclaredName matches the errors for a name that a Go template can never find. Cluster API gives it no value, and goes on.
var undeclaredName = regexp.MustCompile(`^the patch uses the (variable|field)|is not a builtin variable`)

func compareVerdicts(answer topologyAnswer, found []topologyFinding) (outcome, difference string) {
	errors := slices.DeleteFunc(slices.Clone(found), func(f topologyFinding) bool { return !f.isError() })
	isLacking := func(f topologyFinding) bool {
		return slices.ContainsFunc(answer.Lacking, func(field string) bool { return strings.Contains(f.Message, field) })
	}
	isRight := func(f topologyFinding) bool {
		return undeclaredName.MatchString(f.Message) || isForUnusedWorker(f, answer)
	}
	switch {
	case answer.RefusedBy != "" && len(errors) > 0:
		return "refused by both", ""
	case answer.RefusedBy != "" && slices.ContainsFunc(found, func(f topologyFinding) bool { return f.Rule == "clusterclass" }):
		return "refused, and lint warns", ""
	case strings.HasPrefix(answer.Reason, "the controller's ") && answer.HasExternalPatch:
		return "refused, unless an external patch completes it", ""
	case answer.RefusedBy != "":
		return "missed", fmt.Sprintf("lint passes what the %s refuses: %.400s", answer.RefusedBy, answer.Reason)
	case len(errors) == 0:
		return acceptedByBoth, ""
	case slices.ContainsFunc(errors, isLacking):
		return "a required field of a provider is missing", ""
	case !slices.ContainsFunc(errors, func(f topologyFinding) bool { return !isRight(f) }):
		return "accepted, but with an undeclared name or a broken worker class that is not used", ""
	}
	return "false error", fmt.Sprintf("Cluster API accepts it, but lint finds %v", errors)
}

// isForUnusedWorker reports whether a finding is about a worker class that the Cluster leaves out, which lint runs too.
func isForUnusedWorker(f topologyFinding, answer topologyAnswer) bool {
	for _, note := range f.Notes {
		if role, isRole := strings.CutPrefix(note.Text, "this happens for machine"); isRole && !strings.Contains(role, " of the Cluster ") {
			return !slices.ContainsFunc(answer.WorkerClasses, func(class string) bool { return strings.Contains(role, "["+class+"]") })
		}
	}
	return false
}

func compareTemplates(t *testing.T, rendered testkit.Result, answer topologyAnswer) (difference string) {
	if rendered.Code != 0 {
		return "Cluster API accepts it, but render says " + rendered.Stderr
	}
	documents := strings.Split(rendered.Stdout, "\n---\n")
	if len(documents) != len(answer.Objects) {
		return fmt.Sprintf("render gives %d templates, want %d", len(documents), len(answer.Objects))
	}
	for _, document := range documents {
		role := strings.Fields(document)[1]
		if got, want := patchedPart(t, decode(t, document), role), patchedPart(t, answer.Objects[role], role); got != want {
			return fmt.Sprintf("%s is\n%s\nwant\n%s", role, got, want)
		}
	}
	return ""
}

var randomLetters = regexp.MustCompile(`[bcdfghjklmnpqrstvwxz2456789]{5}\b`)

// patchedPart returns the part of a template or an object that patches decide, as JSON.
func patchedPart(t *testing.T, object any, role string) string {
	below := func(parent any, key string) any {
		fields, _ := parent.(map[string]any)
		return fields[key]
	}
	spec := below(object, "spec")
	if strings.HasSuffix(fmt.Sprint(below(object, "kind")), "Template") {
		spec = below(below(spec, "template"), "spec")
	}
	if role == "controlPlane" {
		for _, setByController := range []string{"version", "replicas", "machineTemplate"} {
			spec = with(spec, []string{setByController}, deleted{})
		}
	}
	text, err := json.Marshal(asStored(spec))
	testkit.Must(t, err)
	return randomLetters.ReplaceAllString(string(text), "xxxxx")
}

// asStored does what storing a v1beta1 kubeadm template does: it drops empty fields, and writes 20m as 20m0s.
func asStored(value any) any {
	switch value := value.(type) {
	case string:
		if duration, err := time.ParseDuration(value); err == nil {
			return duration.String()
		} else if value == "" {
			return nil
		}
	case map[string]any:
		for key, field := range value {
			if value[key] = asStored(field); value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) == 0 {
			return nil
		}
	case []any:
		for i, item := range value {
			value[i] = asStored(item)
		}
		if len(value) == 0 {
			return nil
		}
	}
	return value
}

func asStream(t *testing.T, objects []any) (stream string) {
	for _, object := range objects {
		stream += "---\n" + encode(t, object)
	}
	return stream
}

func topologyFile(i int) string { return fmt.Sprintf("cluster-template-%d.yaml", i) }

// lintTopologies writes the templates to a project, and returns the findings for each.
func lintTopologies(t *testing.T, templates, crds []string) (dir string, findings [][]topologyFinding) {
	files := testkit.Files{"template-gen.yaml": encode(t, map[string]any{"version": 1, "schemas": crds})}
	args, index := []string{"lint", "--no-cache", "--format", "json"}, map[string]int{}
	for i, template := range templates {
		files[topologyFile(i)], index[topologyFile(i)], args = template, i, append(args, topologyFile(i))
	}
	dir = testkit.Project(t, files)
	var report struct{ Findings, Errors []topologyFinding }
	linted := testkit.Run(t, testkit.Command(dir, binary, args...))
	if err := json.Unmarshal([]byte(linted.Stdout), &report); err != nil || linted.Code > 1 {
		t.Fatalf("lint: %v %v\n%.2000s", err, report.Errors, linted.Stderr)
	}
	findings = make([][]topologyFinding, len(templates))
	for _, f := range report.Findings {
		findings[index[f.File]] = append(findings[index[f.File]], f)
	}
	return dir, findings
}
