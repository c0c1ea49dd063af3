package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
)

// jsonVersion opens every JSON report. Fields may be added under it, and none removed.
type jsonVersion struct {
	Version int `json:"version"`
}

var version1 = jsonVersion{1}

// json prints a report, with all that a terminal or a CI runner would act on escaped.
func (p *Printer) json(report any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		p.err = err
		return
	}
	var escaped strings.Builder
	for _, r := range strings.ReplaceAll(encoded.String(), "##[", `##\u005b`) {
		if r != '\n' && markup.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	p.Raw(escaped.String())
}
