package page

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// These tell the comments that are not written for a flavor's users.
var (
	// noticeLine finds a line for a tool, or for whoever edits the file.
	noticeLine = memo.Regexp(`(?i)^(copyright\b|spdx-|yaml-language-server:|yamllint |renovate:|prettier-|!/)` +
		`|^[-=#*~_ ]+$|do not (edit|modify)|^(code |this file (is|was) )?(auto-?|automatically )?generated\b`)
	licence = memo.Regexp(`Licensed (under|to)|/licenses/|the License|Permission is hereby|All rights reserved|LICENSE`)
	// codeLine finds a line of shell, or of YAML that is commented out.
	codeLine = memo.Regexp(`^((export|kubectl|clusterctl|envsubst|kustomize) |\$ |[\w.-]+=` +
		`|(- )?[a-z]\w*:( \S+)?$|- \S+$|(TODO|FIXME)\b)`)
)

// descriptionIn returns the first paragraph of prose in the comment on top of a file, on one line.
func descriptionIn(text string) string {
	for _, paragraph := range topComments(manifest.Clean(text)) {
		if end := slices.IndexFunc(paragraph, codeLine().MatchString); end >= 0 {
			paragraph = paragraph[:end]
		}
		prose := strings.Join(slice.Without(paragraph, noticeLine().MatchString), " ")
		if prose != "" && !licence().MatchString(prose) {
			return secret.WithoutCredentials(prose)
		}
	}
	return ""
}

// topComments returns the lines of each paragraph of comment that stands above a file's first field.
func topComments(text string) (paragraphs [][]string) {
	var paragraph []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		comment, isComment := strings.CutPrefix(line, "#")
		if !isComment && line != "" && line != "---" {
			break
		}
		comment = strings.TrimSpace(strings.TrimLeft(comment, "#"))
		if isComment && comment != "" {
			paragraph = append(paragraph, comment)
		} else {
			paragraphs, paragraph = append(paragraphs, paragraph), nil
		}
	}
	return append(paragraphs, paragraph)
}

var sentenceEnd = memo.Regexp(`[^\s.]{2}[.!?] [A-Z]`)

// firstSentence does not stop at an abbreviation such as e.g.
func firstSentence(text string) string {
	if at := sentenceEnd().FindStringIndex(text); at != nil {
		return text[:at[1]-len(" A")]
	}
	return text
}
