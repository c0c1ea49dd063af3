//go:build unix

package test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

// upstream is a server on loopback. It has files, charts, and one git repository at /org/repo.
type upstream struct {
	t    *testing.T
	url  string
	repo string // the repository on disk
	env  []string

	mu       sync.Mutex
	files    testkit.Files
	index    string // the versions of the chart "demo"
	requests []string
	handler  http.Handler
	before   func(*http.Request) // is called for each request
}

func newUpstream(t *testing.T, repository testkit.Files) *upstream {
	t.Helper()
	top := t.TempDir()
	u := &upstream{t: t, repo: filepath.Join(top, "org/repo"), files: testkit.Files{}}
	u.env = append(slices.Clone(testkit.GitEnv), "GIT_ALLOW_PROTOCOL=file:http", "GIT_TERMINAL_PROMPT=0")
	u.emptyCache()
	testkit.Write(t, u.repo, testkit.Files{"README": ""})
	testkit.Git(t, u.repo, "init", "--quiet", "--initial-branch", "main")
	u.commit(repository)
	git, err := exec.LookPath("git")
	testkit.Must(t, err)
	u.handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.mu.Lock()
		u.requests = append(u.requests, r.URL.Path)
		content, isFile := u.files[r.URL.Path]
		before := u.before
		u.mu.Unlock()
		if before != nil {
			before(r)
		}
		switch {
		case isFile:
			_, _ = w.Write([]byte(content + r.URL.Query().Get("append")))
		case strings.HasSuffix(r.URL.Path, "/info/refs") || strings.HasSuffix(r.URL.Path, "/git-upload-pack"):
			env := []string{"GIT_PROJECT_ROOT=" + top, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL=" + r.Header.Get("Git-Protocol")}
			(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: env, Stderr: new(bytes.Buffer)}).ServeHTTP(w, r)
		default:
			http.NotFound(w, r)
		}
	})
	server := httptest.NewServer(u.handler)
	t.Cleanup(server.Close)
	u.url = server.URL
	return u
}

// useHTTPS moves the server to HTTPS. The runs after a call of trust accept its certificate.
func (u *upstream) useHTTPS() (trust func()) {
	server := httptest.NewUnstartedServer(u.handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	u.t.Cleanup(server.Close)
	u.url = server.URL
	u.env = append(u.env, "GIT_ALLOW_PROTOCOL=https")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	file := filepath.Join(testkit.Project(u.t, testkit.Files{"ca.pem": string(certificate)}), "ca.pem")
	return func() { u.env = append(u.env, "SSL_CERT_FILE="+file, "GIT_SSL_CAINFO="+file) }
}

// useSSH gives git a stand-in for ssh, which runs a script and then git's command on this machine.
func (u *upstream) useSSH(script string) {
	script += "\nfor command; do :; done\ncd '" + filepath.Dir(filepath.Dir(u.repo)) + "'\n" +
		`exec sh -c "$(echo "$command" | sed "s|'/|'|")"`
	file := filepath.Join(testkit.Project(u.t, testkit.Files{"ssh": script}), "ssh")
	u.env = append(u.env, "GIT_ALLOW_PROTOCOL=ssh", "GIT_SSH_VARIANT=ssh", "GIT_SSH_COMMAND=sh '"+file+"'")
}

// commit changes the repository, and returns the new commit.
func (u *upstream) commit(files testkit.Files) string {
	testkit.Write(u.t, u.repo, files)
	testkit.Commit(u.t, u.repo)
	return strings.TrimSpace(testkit.Git(u.t, u.repo, "rev-parse", "HEAD"))
}

func (u *upstream) serve(files testkit.Files) {
	u.mu.Lock()
	defer u.mu.Unlock()
	maps.Copy(u.files, files)
}

func (u *upstream) onRequest(before func(*http.Request)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.before = before
}

// publishChart adds a version of the chart "demo" to the chart repository at /charts.
func (u *upstream) publishChart(version, word string) {
	var packaged bytes.Buffer
	zipped := gzip.NewWriter(&packaged)
	archive := tar.NewWriter(zipped)
	for name, content := range map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: demo, version: " + version + "}", "values.yaml": "word: " + word, "other.yaml": "word: other",
		"templates/w.yaml": widget("{{ .Release.Name }}", "{{ .Values.word }}"),
	} {
		testkit.Must(u.t, archive.WriteHeader(&tar.Header{Name: "demo/" + name, Mode: 0o644, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		testkit.Must(u.t, err)
	}
	testkit.Must(u.t, archive.Close())
	testkit.Must(u.t, zipped.Close())
	u.index += fmt.Sprintf("  - {apiVersion: v2, name: demo, version: %s, urls: [demo-%[1]s.tgz]}\n", version)
	u.serve(testkit.Files{"/charts/demo-" + version + ".tgz": packaged.String(), "/charts/index.yaml": "apiVersion: v1\nentries:\n  demo:\n" + u.index})
}

// asked returns the paths that were requested since the last call.
func (u *upstream) asked() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	requests := u.requests
	u.requests = nil
	return requests
}

// emptyCache gives the following runs a new cache, and returns its directory.
func (u *upstream) emptyCache() string {
	dir := u.t.TempDir()
	u.env = append(u.env, "TEMPLATE_GEN_CACHE="+dir)
	return dir
}

// gitSettings sets git up as a user's own config would, from keys and values in turn.
func (u *upstream) gitSettings(pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		u.env = append(u.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i/2, pairs[i]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i/2, pairs[i+1]))
	}
	u.env = append(u.env, fmt.Sprint("GIT_CONFIG_COUNT=", len(pairs)/2))
}

// fill writes the server for SERVER, its address for ADDRESS, and the repository's file:// URL for REPO.
func (u *upstream) fill(files testkit.Files) testkit.Files {
	filled := testkit.Files{}
	for name, content := range files {
		filled[name] = strings.NewReplacer("SERVER", u.url, "ADDRESS", strings.TrimPrefix(u.url, "http://"), "REPO", "file://"+u.repo).Replace(content)
	}
	return filled
}

// project makes a target of each directory in src.
func (u *upstream) project(files testkit.Files) string {
	dir := testkit.Project(u.t, testkit.Files{"template-gen.yaml": "targets: [{from: 'src/*', to: 'out/{name}.yaml', remote: true}]\n"})
	testkit.Write(u.t, dir, u.fill(files))
	return dir
}

func (u *upstream) run(dir string, args ...string) testkit.Result {
	u.t.Helper()
	return runWithEnv(u.t, dir, u.env, binary, args...)
}

// wantKustomizesBytes generates a project, and compares each output with what kustomize builds.
func (u *upstream) wantKustomizesBytes(dir string, flags ...string) {
	u.t.Helper()
	u.run(dir, "generate").Want(u.t, 0)
	sources, _ := filepath.Glob(filepath.Join(dir, "src/*")) // the pattern is valid
	for _, overlay := range sources {
		copied := filepath.Join(testkit.Copy(u.t, dir), "src", filepath.Base(overlay)) // kustomize pulls charts into it
		want := runWithEnv(u.t, dir, u.env, testkit.Tool(u.t, "kustomize"), append([]string{"build", copied}, flags...)...).Want(u.t, 0, "kind:").Stdout
		if got := testkit.Read(u.t, dir, "out", filepath.Base(overlay)+".yaml"); got != want {
			u.t.Errorf("%s gave:\n%s\nkustomize:\n%s", testkit.Read(u.t, overlay, "kustomization.yaml"), got, want)
		}
	}
}

// overlays makes a directory in src of each kustomization.
func overlays(kustomizations ...string) testkit.Files {
	files := testkit.Files{}
	for i, kustomization := range kustomizations {
		files[fmt.Sprintf("src/%c/kustomization.yaml", 'a'+i)] = kustomization + "\n"
	}
	return files
}

func baseWith(value string) testkit.Files {
	return testkit.Files{"base/kustomization.yaml": "resources: [w.yaml]\n", "base/w.yaml": widget("cloned", value)}
}

func wantAbsent(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}
