package shell

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/adopt/unknown"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestAnyCommandsGiveOnlyRulesWithinTheProject(t *testing.T) {
	files, err := tree.OnDisk(testkit.Project(t, testkit.Files{"k/kustomization.yaml": "{}\n", "a.yaml": "a: b\n"}))
	testkit.Must(t, err)
	project := &Project{
		Files: files, Original: func(name string) string { return name },
		Build: func(string, Flags, []File) (Text, string) { return Text{Text: "a: b\n"}, "" },
	}
	program := rapid.SampledFrom(strings.Fields("kustomize kubectl go sh env xargs cat tee cp mv rm sed envsubst base64 tr find ls grep sort cut basename dirname cd echo make test [ other"))
	word := rapid.SampledFrom(append(strings.Fields(`build k . .. a.yaml b.yaml -o -e -i -c -I -n -d -f -exec -name {} - -- '' $X $(other) s/a/c/ 's/[/\(/' s run -C ! ';' >b.yaml >>b.yaml <a.yaml`), "'a b'"))
	command := rapid.Custom(func(r *rapid.T) string {
		return program.Draw(r, "program") + " " + strings.Join(rapid.SliceOfN(word, 0, 4).Draw(r, "words"), " ")
	})
	testkit.Property(t, "500", func(r *rapid.T) {
		text := "kustomize build k" + rapid.SampledFrom([]string{" | ", " > b.yaml\n"}).Draw(r, "start") +
			strings.Join(rapid.SliceOfN(command, 1, 3).Draw(r, "commands"), rapid.SampledFrom([]string{" | ", "; "}).Draw(r, "joint"))
		result := project.Read(t.Context(), Script{Dir: ".", Text: text})
		for _, rule := range result.Rules {
			if rule.Problem == "" && (!filepath.IsLocal(rule.Output) || unknown.In(rule.Output+rule.Header+strings.Join(rule.Run, ""))) {
				r.Fatalf("%s gives %+v", text, rule)
			}
		}
		for _, line := range result.Skipped {
			if reasons := strings.Join(line.Reasons, "; "); unknown.In(reasons) || strings.Contains(reasons, "syntax that init does not support") {
				r.Fatalf("%s is skipped because %s", text, reasons)
			}
		}
	})
}
