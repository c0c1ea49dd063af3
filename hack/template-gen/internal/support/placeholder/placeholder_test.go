package placeholder

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestFillFindsEachSyntax(t *testing.T) {
	for text, want := range map[string]string{
		"${A}-${ B }-${C:=${D}}":                      "#-#-#",
		"$${A} $A ${A-x}":                             "$${A} $A ${A-x}",
		"<< .A >>-<<- if .B ->>x<< end >>":            "#-#x#",
		"cat <<EOF >>a; cat <<eof >>b":                "cat <<EOF >>a; cat <<eof >>b",
		`{{ .a | default "${B}" }} {% if c %} {a: b}`: "# # {a: b}",
		"${A:=<< .B >>}":                              "#",
	} {
		if got := Any.Fill(text, "#"); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func TestEqual(t *testing.T) {
	for _, c := range []struct {
		open Syntax
		a, b string
		want Answer
	}{
		{Unfilled, "${A}-md", "${ A }-md", Yes},
		{Unfilled, "${A:=x}-md", "x-md", Yes},
		{Unfilled, "${A}-md", "x-md", Maybe},
		{Unfilled, "${A}-md", "${B}", Maybe},
		{Unfilled, "<< .A >>", "x", Maybe},
		{Unfilled, "${A}-md", "x-cp", No},
		{Unfilled, "{{ .a }}", "x", No},
		{None, "${A}", "x", No},
	} {
		if got, back := c.open.Equal(c.a, c.b), c.open.Equal(c.b, c.a); got != c.want || back != c.want {
			t.Errorf("%s and %s give %d and %d, want %d", c.a, c.b, got, back, c.want)
		}
	}
}

func drawText(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{"${A}", "${B:=x}", "${", "}", "$$", "<< .C >>", "{{ .d }}", "a", "é", " ", "\n"})
	return strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), "")
}

func TestRestoreUndoesMaskAll(t *testing.T) {
	testkit.Property(t, "2000", func(t *rapid.T) {
		text := drawText(t)
		masked := Any.MaskAll(text)
		if Restore(masked) != text || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Fatalf("%q is masked as %q", text, masked)
		}
	})
}

func TestATextFitsItsOwnShapeOnceFilledIn(t *testing.T) {
	testkit.Property(t, "2000", func(t *rapid.T) {
		text, value := drawText(t), rapid.StringMatching(`[ax ]{0,3}`).Draw(t, "value")
		scanned, err := Scan("", text, nil)
		if err != nil {
			return
		}
		filled, err := scanned.Fill(func(string) string { return value })
		if err != nil || !ShapeOf(text).Fits(filled) {
			t.Fatalf("%q cannot become %q: %v", text, filled, err)
		}
	})
}
