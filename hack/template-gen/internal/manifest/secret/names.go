package secret

import (
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// words are those by which a name suggests a secret.
const words = `secrets?|passw(?:or)?d?s?|passphrase|tokens?|cred(?:ential)?s?|` +
	`cert(?:ificate)?s?|b64|auth(?:orization)?|keys?`

var (
	secretWord = memo.Regexp(`(?i)` + words)
	wordBefore = memo.Regexp(`(?i)(?:` + words + `)[= ][^-\s]`)
	// harmless are common names that have one of the words in them.
	harmless = memo.Regexp(`(?i)cert[-_]?manager|keystone|keycloak|key[-_]?name|authors?\b|auth[-_]?url`)
)

func withoutHarmless(text string) string {
	return harmless().ReplaceAllStringFunc(text, func(name string) string { return strings.Repeat("_", len(name)) })
}

// IsName reports whether the name of a variable or a flag suggests that its value is secret.
func IsName(name string) bool { return secretWord().MatchString(withoutHarmless(name)) }

// CutAtName ends a command line after the first name that suggests a secret, since its value may follow.
func CutAtName(line string) string {
	line = WithoutCredentials(line)
	if at := secretWord().FindStringIndex(withoutHarmless(line)); at != nil {
		return line[:at[1]] + "…"
	}
	return line
}

// InCommand reports whether a command line seems to hold a secret. It is true for
// --token VALUE, and false for --set secret.name=NAME.
func InCommand(command string) bool {
	return wordBefore().MatchString(withoutHarmless(command)) || WithoutCredentials(command) != command
}
