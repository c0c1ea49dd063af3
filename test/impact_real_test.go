package test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// TestImpactOnVariablesAgreesWithClusterctl rewrites the variables of real templates at random.
func TestImpactOnVariablesAgreesWithClusterctl(t *testing.T) {
	t.Parallel()
	use := regexp.MustCompile(`\$\{(\w+)(:=[^${}]*)?\}`)
	forms := []string{"${%s}", "${%s:=a}", "${%s:-b}", "${%s=c}", "${%s:=}", `${%s:=""}`, "${ %s }", "${NEW_%s}", "${OTHER_%s}", "${%[1]s}${MORE_%[1]s}", "${NEW_%[1]s:=${%[1]s}}", "fixed-%s"}
	random := rand.New(rand.NewPCG(1, 0)) //nolint:gosec // the same edits in every run
	before, after := testkit.Files{"template-gen.yaml": "targets: [{keep: [cluster-*]}]\n"}, testkit.Files{}
	for i, source := range slices.Repeat([]string{"corpus/capo", "providers/gcp", "providers/kubevirt", "corpus/capz"}, 2) {
		name := fmt.Sprintf("cluster-template-%d.yaml", i)
		before[name] = testkit.Read(t, testkit.Shared(t, source+"/templates/cluster-template.yaml"))
		after[name] = use.ReplaceAllStringFunc(before[name], func(written string) string {
			variable := use.FindStringSubmatch(written)[1]
			if variable == "CLUSTER_NAME" || variable == "NAMESPACE" || random.IntN(2) == 0 {
				return written
			}
			return fmt.Sprintf(forms[random.IntN(len(forms))], variable)
		})
	}
	dir := testkit.Project(t, before)
	testkit.Commit(t, dir)
	testkit.Write(t, dir, after)
	verdicts := impactOf(t, dir)

	seen := 0
	for name := range after {
		oldRequired, _ := listedByClusterctl(t, before[name])
		required, optional := listedByClusterctl(t, after[name])
		for _, variable := range slices.Concat(required, optional) {
			mustBeSet := regexp.MustCompile("`" + variable + "` (is required|has lost its default)|renamed to `" + variable + "`")
			isTold := slices.ContainsFunc(verdicts, func(v impactVerdict) bool {
				return v.Effect == "breaks" && slices.Contains(v.Outputs, name) && mustBeSet.MatchString(v.Message)
			})
			if isNew := slices.Contains(required, variable) && !slices.Contains(oldRequired, variable); isNew != isTold {
				t.Errorf("%s: clusterctl newly requires %s: %t, but the verdicts say %t", name, variable, isNew, isTold)
			} else if isNew {
				seen++
			}
		}
	}
	if t.Logf("%d variables are newly required", seen); seen < 10 {
		t.Error("that is too few to show anything")
	}
}

func listedByClusterctl(t *testing.T, template string) (required, optional []string) {
	listed := shell{t: t, dir: t.TempDir()}.clusterctl(template, "cluster", "demo", "--target-namespace", "a", "--list-variables").Want(t, 0)
	first, second, _ := strings.Cut(listed.Stdout, "Optional")
	return bullets(first), bullets(second)
}

// TestImpactOfRealHistory goes from the hand-written templates of 2022 to their overlays, and on to today's.
func TestImpactOfRealHistory(t *testing.T) {
	t.Parallel()
	dir := testkit.Copy(t, testkit.Shared(t, "corpus/capo-2022/handwritten"))
	checkOut := func(corpus string) {
		testkit.Commit(t, dir)
		testkit.Git(t, dir, "rm", "-r", "--quiet", ".")
		testkit.Must(t, os.CopyFS(dir, os.DirFS(testkit.Shared(t, filepath.Join("corpus", corpus)))))
	}
	checkOut("capo-2022")
	wantVerdicts(t, dir, impactOf(t, dir))

	checkOut("capo")
	wantVerdicts(t, dir, impactOf(t, dir, "templates"),
		"breaks | * | `OPENSTACK_CLOUD_PROVIDER_CONF_B64` is no longer read",
		"breaks | * | flavor `external-cloud-provider` is removed",
		"rolls | * | control plane's machines | `clusterConfiguration.controllerManager.extraArgs`",
		"changes | * | `capi-v1beta1` is new",
		"changes | v1beta2 | `infrastructure.cluster.x-k8s.io` move from `v1alpha6` to `v1beta2`",
		"changes | v1beta2 | Cluster API's own objects move from `v1beta1` to `v1beta2`",
		"changes | * | only new workers",
		"changes | * | `flatcar-sysext` is new",
		"changes | * | `flatcar` is new",
		"changes | * | `topology` is new",
		"changes | * | `clusterclass-dev-test.yaml` is new",
		"unknown | v1beta2 | only their provider can convert them",
	)
}
