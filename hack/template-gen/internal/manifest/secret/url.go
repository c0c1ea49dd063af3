package secret

import (
	"net/url"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

var (
	urlParts = memo.Regexp(`://(?:[^/\s]*@)?([^?\s]*)(?:\?([^\s"')]*))?`)
	// upToHost finds, within a text, the start of what may be an address with a password. It skips ${NAME:=default}.
	upToHost    = memo.Regexp(`[^\s"'\[(,=]+:[^\s"'=-][^\s"']*@[\w.-]+[:/]`)
	imageDigest = memo.Regexp(`@sha\d+:$`)
	// bareLogin matches user:password@host, also after git@, and not git@host:path.
	bareLogin = memo.Regexp(`^([^@]*:.*|[^/]*:[^/]*)@`)
)

// HasMalformedLogin reports whether an address has a password that cannot be told from its path: the address
// lacks its scheme, or the password has a character such as a slash. No report may quote the line of such an address.
func HasMalformedLogin(address string) bool {
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		return bareLogin().MatchString(strings.TrimPrefix(address, "git::"))
	}
	_, err := url.Parse("//" + rest)
	return err != nil && strings.Contains(rest, "@")
}

// CutLogin splits the user and the password off one address.
func CutLogin(address string) (login, public string) {
	scheme, rest := "", address
	if before, after, hasScheme := strings.Cut(address, "://"); hasScheme {
		scheme, rest = before+"://", after
	}
	searched := rest
	if !HasMalformedLogin(address) {
		if scheme == "" {
			return "", address // the user of git@host:path is no secret
		}
		searched, _, _ = strings.Cut(rest, "/")
	}
	at := strings.LastIndex(searched, "@")
	return rest[:max(at, 0)], scheme + rest[at+1:]
}

func withoutMalformedLogins(text string) string {
	return upToHost().ReplaceAllStringFunc(text, func(address string) string {
		if !HasMalformedLogin(address) || imageDigest().MatchString(address) {
			return address
		}
		_, public := CutLogin(address)
		return public
	})
}

// WithoutCredentials drops the user, the password and all but the public keys of the query from each URL in a text.
func WithoutCredentials(text string) string {
	return urlParts().ReplaceAllStringFunc(withoutMalformedLogins(text), func(address string) string {
		parts := urlParts().FindStringSubmatch(address)
		public, _ := SplitQuery(parts[2])
		if len(public) == 0 {
			return "://" + parts[1]
		}
		return "://" + parts[1] + "?" + strings.Join(public, "&")
	})
}

// MaskURLs is WithoutCredentials for a text that should keep its bytes where it can. The user git is no secret.
func MaskURLs(text string) string {
	return urlParts().ReplaceAllStringFunc(withoutMalformedLogins(text), func(address string) string {
		public := WithoutCredentials(address)
		if public == strings.Replace(address, "://git@", "://", 1) {
			return address
		}
		return public
	})
}

var publicKeys = []string{"ref", "version", "submodules", "timeout", "raw"}

// SplitQuery tells the KEY=VALUE pairs of a query that are known to be no credentials from the others.
func SplitQuery(query string) (public, others []string) {
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, _, _ := strings.Cut(pair, "=")
		if slices.Contains(publicKeys, key) {
			public = append(public, pair)
		} else {
			others = append(others, pair)
		}
	}
	return public, others
}
