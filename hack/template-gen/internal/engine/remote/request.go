// Package remote fetches what a kustomization names by URL: a git repository, a file over
// HTTP, or a Helm chart. It hands the content to package tree, so a build reads it like any
// other directory.
//
// A source is found in two steps. First it gets a pin, which is a commit or a SHA-256: from
// the Lock if there is one, or else by asking its server. Then the content for that pin
// is taken from the cache, or fetched. A cached build needs only the first step.
//
// The Fetcher does each step once a run. A Resolver serves one state of the project, so
// the two sides of --since each have their own lock.
package remote

import (
	"encoding/json"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/api/resource"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Request is a remote source as a kustomization names it.
type Request struct {
	Pos finding.Pos
	URL string // as it is written, so it may hold credentials; for a chart, its repository

	// These say what the field takes. A chart has neither.
	MayBeFile bool `json:",omitempty"`
	MayBeDir  bool `json:",omitempty"`

	Chart      string `json:",omitempty"`
	Version    string `json:",omitempty"`
	Devel      bool   `json:",omitempty"`
	ConfigHome string `json:",omitempty"`
}

// String is the form in which a request goes through package tree, and into the cache.
func (r Request) String() string {
	text, _ := json.Marshal(r) // it has only strings, numbers and booleans
	return string(text)
}

// IsFetched reports whether kustomize would fetch the URL, and not take it for a path.
func (r Request) IsFetched() bool { return len(r.candidates()) > 0 }

// IsHTTP reports whether kustomize takes a value for the URL of a file.
func IsHTTP(value string) bool {
	scheme, _, hasScheme := strings.Cut(value, ":")
	return hasScheme && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// candidates lists what a request may stand for, in the order in which to try it. kustomize
// tries a URL as a file, and then as a repository. The order here spares a request that is
// bound to fail.
func (r Request) candidates() []source {
	if r.Chart != "" {
		chart := address{kind: chartKind, url: r.URL, chart: r.Chart, ref: r.Version, devel: r.Devel}
		return []source{{address: chart, configHome: r.ConfigHome}}
	}
	var files, repositories []source
	if r.MayBeFile && IsHTTP(r.URL) {
		files = []source{{address: address{kind: fileKind, url: r.URL}}}
	}
	if r.MayBeDir {
		repositories = parseRepository(r.URL)
	}
	isClearlyFile := r.hasFileExtension() && !r.hasRepositoryMark()
	switch {
	case isClearlyFile && len(files) > 0 && len(repositories) > 0 && repositories[0].ref == "":
		return files
	case r.hasRepositoryMark() && !r.hasFileExtension():
		return append(repositories, files...)
	}
	return append(files, repositories...)
}

func (r Request) hasFileExtension() bool {
	location, _, _ := strings.Cut(r.URL, "?")
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(location)))
}

// hasRepositoryMark reports whether the URL says where the path of a repository ends.
func (r Request) hasRepositoryMark() bool {
	location, _, _ := strings.Cut(r.URL, "?")
	_, location, _ = strings.Cut(location, "://")
	has := func(mark string) bool { return strings.Contains(location, mark) }
	return has("//") || has(".git/") || has("/_git/") || strings.HasSuffix(location, ".git")
}

// defaultGitTimeout is kustomize's, for each git command.
const defaultGitTimeout = 27 * time.Second

// parseRepository returns the one repository that a value names, or none.
func parseRepository(value string) []source {
	const forced = "git::" // kustomize drops it, and logs a warning
	if len(value) > len(forced) && strings.EqualFold(value[:len(forced)], forced) {
		value = value[len(forced):]
	}
	if !strings.ContainsAny(value, ":@") && !strings.HasPrefix(strings.ToLower(value), "github.com/") {
		return nil // the parser is too slow to run on every local path
	}
	// kustomize's parser of git URLs is internal, and this is the one way to it.
	origin := new(resource.Origin).Append(value)
	if origin.Repo == "" {
		return nil
	}
	dir := filepath.ToSlash(origin.Path)
	if dir == "notCloned" || filepath.Separator != '/' { // where it leaves its stand-in for the clone in the path
		dir = strings.TrimPrefix(strings.TrimPrefix(dir, "notCloned"), "/")
	}
	repository := source{
		address: address{kind: gitKind, url: origin.Repo, ref: origin.Ref},
		dir:     dir, submodules: true, timeout: defaultGitTimeout,
	}
	_, rawQuery, _ := strings.Cut(value, "?")
	if query, err := url.ParseQuery(rawQuery); err == nil {
		repository.applySettings(query)
	}
	return []source{repository}
}

// applySettings ignores a value that it cannot read, as kustomize does.
func (s *source) applySettings(query url.Values) {
	if submodules, err := strconv.ParseBool(query.Get("submodules")); err == nil {
		s.submodules = submodules
	}
	timeout := query.Get("timeout")
	if _, err := strconv.Atoi(timeout); err == nil {
		timeout += "s"
	}
	if duration, err := time.ParseDuration(timeout); err == nil && duration > 0 {
		s.timeout = duration
	}
}
