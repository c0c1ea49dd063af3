package releaserule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// What release cannot notice stays in the config as a comment.
const (
	doubtMark = "Check: " // the release may be wrong, so release warns until the comment is deleted
	noteMark  = "Note: "
)

// remarks say how a release may differ from the rule's. Each starts with its mark.
type remarks []string

func (r *remarks) doubt(format string, args ...any) { r.add(doubtMark + fmt.Sprintf(format, args...)) }
func (r *remarks) note(format string, args ...any)  { r.add(noteMark + fmt.Sprintf(format, args...)) }

func (r *remarks) add(more ...string) {
	for _, remark := range more {
		if !slices.Contains(*r, remark) {
			*r = append(*r, remark)
		}
	}
}

// listed spells names for a remark.
func listed(names []string) string { return finding.Clip(strings.Join(names, ", "), 200) }

// warningFor turns a remark into a warning about a place.
func warningFor(at finding.Pos, remark string) *finding.Finding {
	next := "check that `template-gen release` writes what you publish today"
	cause, isDoubt := strings.CutPrefix(remark, doubtMark)
	if isDoubt {
		next += "; then delete the `# Check:` comment in the config"
	}
	return finding.At(at, "%s", strings.TrimPrefix(cause, noteMark)).Then("%s", next).AsWarning()
}

// Doubts warns of each `# Check:` comment that is left in a config's release section.
func Doubts(file, text string) (doubts []*finding.Finding) {
	lines := strings.Split(manifest.Clean(text), "\n")
	start := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "release:") })
	for i := start + 1; start >= 0 && i < len(lines) && !topLevelKey().MatchString(lines[i]); i++ {
		if remark, isDoubt := strings.CutPrefix(strings.TrimSpace(lines[i]), "# "+doubtMark); isDoubt {
			at := finding.Pos{File: file, Line: i + 1}
			doubts = append(doubts, warningFor(at, doubtMark+strings.TrimSuffix(remark, ".")))
		}
	}
	return doubts
}

var topLevelKey = memo.Regexp(`^[^\s#]`)
