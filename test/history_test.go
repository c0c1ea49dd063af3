package test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func generatorProject(t *testing.T, more testkit.Files) string {
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml":      "targets: [{from: src, to: out.yaml}]\n",
		"src/kustomization.yaml": "configMapGenerator: [{name: a, files: [run.bat], options: {disableNameSuffixHash: true}}]\n",
		"src/run.bat":            "one $Id$\ntwo\n",
	})
	testkit.Write(t, dir, more)
	testkit.Commit(t, dir)
	return dir
}

func TestSinceAppliesCheckoutConversions(t *testing.T) {
	for _, attributes := range []string{"*.bat eol=crlf", "*.bat ident", "*.bat filter=upper"} {
		t.Run(attributes, func(t *testing.T) {
			t.Parallel()
			dir := generatorProject(t, testkit.Files{".gitattributes": attributes + "\n"})
			run(t, dir, "diff", "--since", "HEAD").Want(t, 0, "none changed") // the file has not been checked out yet

			testkit.Git(t, dir, "config", "filter.upper.smudge", "sed s/one/ONE/")
			testkit.Git(t, dir, "config", "filter.upper.clean", "sed s/ONE/one/")
			testkit.Must(t, os.Remove(filepath.Join(dir, "src/run.bat")))
			testkit.Git(t, dir, "checkout", "src")
			converted := testkit.Read(t, dir, "src/run.bat")
			if converted == "one $Id$\ntwo\n" {
				t.Fatal("git converted nothing")
			}
			run(t, dir, "diff", "--since", "HEAD").Want(t, 0, "none changed")

			// An edit shows as itself, without the conversion around it.
			testkit.Write(t, dir, testkit.Files{"src/run.bat": converted + "added"})
			if report := run(t, dir, "diff", "--since", "HEAD").Want(t, 1, "added"); strings.Contains(report.Stdout, "- one") {
				t.Errorf("the first line is shown as changed:\n%s", report.Stdout)
			}

			// A copy of the same content in a new place shows that the past is converted too.
			testkit.Must(t, os.Remove(filepath.Join(dir, "src/run.bat")))
			testkit.Write(t, dir, testkit.Files{
				"src/moved.bat":          converted,
				"src/kustomization.yaml": "configMapGenerator: [{name: a, files: [run.bat=moved.bat], options: {disableNameSuffixHash: true}}]\n",
			})
			run(t, dir, "diff", "--since", "HEAD").Want(t, 0, "none changed")
			testkit.Write(t, dir, testkit.Files{"src/moved.bat": strings.Replace(converted, "two", "three", 1)})
			run(t, dir, "diff", "--since", "HEAD").Want(t, 1, "1 changed")
		})
	}
}

func TestSinceFetchesOnlyWhatItReads(t *testing.T) {
	t.Parallel()
	const unrelated = 20
	write := func(version string) testkit.Files {
		files := testkit.Files{"src/run.bat": version}
		for i := range unrelated {
			files[fmt.Sprint("unrelated/", i)] = fmt.Sprint(version, i)
		}
		return files
	}
	origin := generatorProject(t, write("old"))
	testkit.Write(t, origin, write("new"))
	testkit.Commit(t, origin)
	testkit.Git(t, origin, "config", "uploadpack.allowFilter", "true")
	clone := t.TempDir()
	testkit.Git(t, clone, "clone", "--quiet", "--filter=blob:none", "file://"+filepath.ToSlash(origin), ".")
	missing := func() int {
		return strings.Count(testkit.Git(t, clone, "rev-list", "--objects", "--missing=print", "HEAD"), "?")
	}
	if got := missing(); got != unrelated+1 {
		t.Fatalf("the clone lacks %d blobs, want %d", got, unrelated+1)
	}

	testkit.Git(t, clone, "remote", "set-url", "origin", filepath.Join(origin, "gone"))
	run(t, clone, "diff", "--since", "HEAD~").Want(t, 2, "this clone does not have its content", "git fetch")
	testkit.Git(t, clone, "remote", "set-url", "origin", "file://"+filepath.ToSlash(origin))
	run(t, clone, "diff", "--since", "HEAD~").Want(t, 1, "1 changed")
	if got := missing(); got != unrelated {
		t.Errorf("%d blobs are still missing, want all %d unrelated ones", got, unrelated)
	}
}

func TestSinceNamesAnIgnoredInput(t *testing.T) {
	t.Parallel()
	dir := generatorProject(t, testkit.Files{".gitignore": "*.bat\n"})
	run(t, dir, "diff", "--since", "HEAD").Want(t, 0, "out.yaml", "src/run.bat, which git ignores")
}

func TestSincePassesOnGitsRefusal(t *testing.T) {
	t.Parallel()
	cmd := testkit.Command(generatorProject(t, nil), binary, "diff", "--since", "HEAD")
	cmd.Env = append(append(cmd.Env, testkit.GitEnv...), "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	testkit.Run(t, cmd).Want(t, 2, "dubious ownership", "git config --global --add safe.directory")
}

func TestAMissingHelmIsNamed(t *testing.T) {
	t.Parallel()
	cmd := testkit.Command(testkit.Project(t, testkit.Files{
		"template-gen.yaml": "targets: [{from: src, to: out.yaml, helm: true}]\n", "src/kustomization.yaml": "helmCharts: [{name: a}]\n",
		"src/charts/a/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}\n", "src/charts/a/values.yaml": "{}\n",
	}), binary, "generate")
	cmd.Env = append(cmd.Env, "PATH="+t.TempDir())
	testkit.Run(t, cmd).Want(t, 2, "src/kustomization.yaml:1:", "not on PATH", "install helm")
}

func TestAKeyThatLostItsQuotesIsMoreThanFormatting(t *testing.T) {
	t.Parallel()
	dir := generatorProject(t, testkit.Files{"src/kustomization.yaml": "configMapGenerator: [{name: a, literals: [y=a]}]\n"})
	run(t, dir, "generate").Want(t, 0)
	editFile(t, dir, "out.yaml", `"y":`, "y:")
	run(t, dir, "verify", "--ignore-formatting").Want(t, 1, "out.yaml: stale")
}

func TestReplaceAndHeaderInACRLFCheckout(t *testing.T) {
	t.Parallel()
	dir := testkit.Project(t, testkit.Files{
		"template-gen.yaml": `targets: [{file: in.txt, to: out.txt, header: top, replace: {"a\nb": "c\nd"}}]`, "in.txt": "a\r\nb\r\n",
	})
	if got, want := run(t, dir, "generate", "--stdout").Want(t, 0).Stdout, "top\r\nc\r\nd\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLineEndingsOfACopy(t *testing.T) {
	const lf, crlf = "#!/bin/sh\necho\n", "#!/bin/sh\r\necho\r\n"
	for name, old := range map[string]string{"CRLF": crlf, "BOM": "\uFEFF" + lf} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Project(t, testkit.Files{"template-gen.yaml": "targets: [{file: in.sh, to: out.sh}]\n", "in.sh": old})
			run(t, dir, "generate").Want(t, 0)
			testkit.Write(t, dir, testkit.Files{"in.sh": lf})
			run(t, dir, "verify").Want(t, 1, "line endings")
			testkit.Commit(t, dir)
			run(t, dir, "verify", "--ignore-formatting").Want(t, 1, "line endings")
			run(t, dir, "generate").Want(t, 0, "wrote out.sh")
			if got := testkit.Read(t, dir, "out.sh"); got != lf {
				t.Errorf("out.sh is %q, want %q", got, lf)
			}

			// Line endings that git converts are no difference.
			testkit.Write(t, dir, testkit.Files{".gitattributes": "out.sh eol=crlf\n", "out.sh": crlf})
			run(t, dir, "verify").Want(t, 0)
		})
	}
}
