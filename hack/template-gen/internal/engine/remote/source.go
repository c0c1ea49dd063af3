package remote

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

type kind int

const (
	gitKind kind = iota
	fileKind
	chartKind
)

// address is what gets one pin, and one entry in the lock.
type address struct {
	kind  kind
	url   string // with its credentials
	ref   string // of a repository; for a chart, its version or a range of them
	chart string
	devel bool
}

// source is an address, and how to fetch it.
type source struct {
	address
	dir        string // within a repository
	submodules bool
	timeout    time.Duration
	configHome string // helm's
}

// pin is what an address points at.
type pin struct {
	Pinned
	floats string // why the address is expected to move; only a server's answer has it
}

func pinAt(id, floats string) pin { return pin{Pinned{ID: id}, floats} }

var (
	commitID = memo.Regexp(`^([0-9a-fA-F]{40}|[0-9a-fA-F]{64})$`)
	sha256ID = memo.Regexp(`^[0-9a-f]{64}$`)
)

func sha256Of(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (a address) isCommit() bool { return a.kind == gitKind && commitID().MatchString(a.ref) }

// String names the address without its credentials.
func (a address) String() string { return a.entry().String() }

// root is the name of the source in the tree. A directory's ends in a slash, so
// that a file in it reads as in a kustomization: repository@ref//dir/file.
func (s source) root(at pin) string {
	named := s.entry()
	switch {
	case s.kind == fileKind:
		return tree.RemoteRoot(named.String())
	case s.kind == chartKind:
		named.Wanted = at.Version
	case !s.submodules:
		return tree.RemoteRoot(named.String() + "?submodules=false/")
	}
	return tree.RemoteRoot(named.String() + "/")
}

// PublicURL drops the user and the password. The query may tell two files apart, and may also
// hold a token, so all but its public keys become a short hash.
func PublicURL(written string) string {
	_, written = secret.CutLogin(written)
	location, query, _ := strings.Cut(written, "?")
	shown, hidden := secret.SplitQuery(query)
	if len(hidden) > 0 {
		shown = append(shown, "hidden="+sha256Of([]byte(strings.Join(hidden, "&")))[:8])
	}
	return strings.TrimSuffix(location+"?"+strings.Join(shown, "&"), "?")
}

// scrub takes the address's credentials out of what a program or a server said.
func (a address) scrub(text string) string {
	login, public := secret.CutLogin(a.url)
	credentials := strings.FieldsFunc(login, func(r rune) bool { return strings.ContainsRune(":/@", r) })
	_, query, _ := strings.Cut(public, "?")
	_, hidden := secret.SplitQuery(query)
	for _, pair := range hidden {
		credentials = append(credentials, pair[strings.Index(pair, "=")+1:])
	}
	return secret.Scrub(secret.WithoutCredentials(text), credentials)
}

// failure is the error of a fetch. It starts with the first line that a program or a server gave as its reason.
func (a address) failure(who, reason string) *finding.Finding {
	const mostLines, width = 5, 300
	var lines []string
	for line := range strings.Lines(a.scrub(reason)) {
		line = strings.TrimSpace(line)
		if line != "" && len(lines) < mostLines {
			lines = append(lines, finding.Clip(line, width))
		}
	}
	if len(lines) == 0 {
		lines = []string{"it failed without a reason"}
	}
	problem := finding.New("%s", lines[0]).Noting(finding.Pos{}, "%s cannot fetch %s", who, a)
	for _, line := range lines[1:] {
		problem.Noting(finding.Pos{}, "| %s", line)
	}
	return problem.Then(checkURL)
}

// The next steps for a server that does not hand out what is wanted.
const (
	checkURL     = "check the URL, and that you can reach and read it"
	acceptChange = "if you trust the new content, run `template-gen generate --update-lock`"
)

// IsUnavailable reports whether a build failed only because servers did not hand out what it names.
func IsUnavailable(err error) bool {
	isAboutServer := func(f *finding.Finding) bool { return f.Next == checkURL || f.Next == acceptChange }
	return err != nil && slice.All(finding.All(err), isAboutServer)
}
