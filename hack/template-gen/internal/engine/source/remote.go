package source

import (
	"regexp"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// These are the spellings for which kustomize's loader goes around the file
// system: a URL in any field, and a git source where a directory may stand.
var (
	urlPattern  = regexp.MustCompile(`(?i)^(https?:|oci://)`)
	repoPattern = regexp.MustCompile(`(?i)^(git::)?((ssh|https?|file)://|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:])`)
)

func isRemote(value string, mayBeDir bool) bool {
	return urlPattern.MatchString(value) || mayBeDir && repoPattern.MatchString(value)
}

func (w *walk) needRemote(pos finding.Pos, url string) {
	if w.graph.Remote == nil {
		w.graph.Remote = &pos
	}
	if !w.options.Remote {
		w.fail(finding.At(pos, "%.200s is remote, and this target may not use the network", secret.WithoutCredentials(url)).
			Then("copy it into the repository, or set remote: true on the target"))
	}
}
