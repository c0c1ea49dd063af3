package secret

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var urlParts = memo.Regexp(`://(?:[^/\s]*@)?([^?\s]*)(?:\?([^\s"')]*))?`)

// WithoutCredentials drops the user, the password and all but the public keys of the query from each URL in a text.
func WithoutCredentials(text string) string {
	return urlParts().ReplaceAllStringFunc(text, func(url string) string {
		parts := urlParts().FindStringSubmatch(url)
		public, _ := SplitQuery(parts[2])
		if len(public) == 0 {
			return "://" + parts[1]
		}
		return "://" + parts[1] + "?" + strings.Join(public, "&")
	})
}

// MaskURLs is WithoutCredentials for a text that should keep its bytes where it can. The user git is no secret.
func MaskURLs(text string) string {
	return urlParts().ReplaceAllStringFunc(text, func(url string) string {
		public := WithoutCredentials(url)
		if public == strings.Replace(url, "://git@", "://", 1) {
			return url
		}
		return public
	})
}

// SplitQuery tells the KEY=VALUE pairs of a query that are known to be no credentials from the others.
func SplitQuery(query string) (public, others []string) {
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		if key, _, _ := strings.Cut(pair, "="); slices.Contains([]string{"ref", "version", "submodules", "timeout", "raw"}, key) {
			public = append(public, pair)
		} else {
			others = append(others, pair)
		}
	}
	return public, others
}
