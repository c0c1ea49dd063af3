package placeholder

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"
	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

func TestScanPlacesEachUse(t *testing.T) {
	const text = "\uFEFFé: ${ A }$$\nb: ${B:=${C }-x} $${D} ${E/./-}"
	scanned, err := Scan("f", text, func(int) bool { return false })
	testkit.Must(t, err)
	var got []string
	for _, u := range scanned.Uses {
		got = append(got, fmt.Sprintf("%s %s %q %q nested=%t", u.Pos, text[u.Offset:u.End], u.Operator, u.Default, u.Nested))
	}
	got = append(got, fmt.Sprint(scanned.Escapes))
	want := `f:1:4 ${ A } "" "" nested=false
f:2:4 ${B:=${C }-x} ":=" "${C}-x" nested=false
f:2:9 ${C } "" "" nested=true
f:2:24 ${E/./-} "/" ".-" nested=false
[f:1:10 f:2:18]`
	if strings.Join(got, "\n") != want {
		t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

func TestScanExplainsWhatIsMalformed(t *testing.T) {
	for text, want := range map[string]string{
		"a\n b: ${A-x}":                  "f:2:5: clusterctl rejects the shell's ${A-x}. write ${A:-x}",
		"${A\n}x ${B\nc: d":              "f:2:4: ${B has no closing brace",
		"${A:=${}}":                      "f:1:6: ${ is not followed by a variable's name",
		"${a[0]}":                        `f:1:1: '[' cannot follow ${a`,
		"${A%}":                          "cannot parse the % operation on A",
		"a\x00":                          "f:1:2: the file has a NUL byte",
		strings.Repeat("${A:=", 1e5):     "exceeds the limit of 100 levels",
		strings.Repeat("$$", MaxMarks+9): "exceeds the limit",
	} {
		_, err := Scan("f", text, func(int) bool { return false })
		if len(finding.All(err)) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %s", text, err, want)
		}
	}
}

func TestFillIsBounded(t *testing.T) {
	for text, want := range map[string]string{
		"${A//a/${A//a/${A}}}": "exceeds the limit of 32 MiB",
		"${A#*b}":              "too long to match",
		"${A:2:-1}":            "ends before it starts",
	} {
		scanned, err := Scan("f", text, func(int) bool { return false })
		testkit.Must(t, err)
		if _, err = scanned.Fill(func(string) string { return strings.Repeat("a", 100_000) }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

var spaced = regexp.MustCompile(`\$\{\s*([\w$]+)\s*\}`)

// agree holds Scan and Fill against envsubst on the whole text.
func agree(t interface{ Fatalf(string, ...any) }, text string) {
	value := func(name string) string { return map[string]string{"A": "ab/a.b", "B": "2", "é": "Éa"}[name] }
	want, wantErr := func() (out string, err error) {
		defer func() {
			if crash := recover(); crash != nil {
				err = fmt.Errorf("%v", crash)
			}
		}()
		return envsubst.Eval(spaced.ReplaceAllString(text, "$${$1}"), value)
	}()
	got := ""
	scanned, err := Scan("f", text, func(int) bool { return false })
	if err == nil {
		got, err = scanned.Fill(value)
	}
	if (err == nil) != (wantErr == nil) || err == nil && got != want {
		t.Fatalf("%q gives %q, %v; envsubst gives %q, %v", text, got, err, want, wantErr)
	}
}

func TestScanAgreesWithEnvsubst(t *testing.T) {
	pieces := rapid.SampledFrom(append(strings.Fields(`${A ${A ${B ${C ${é ${A} ${B} ${ ${# } } } } $ $$ : := :- = / / // # % ^ , \ * . - 1 a b é A`), " ", "\n"))
	testkit.Property(t, "20000", func(t *rapid.T) {
		agree(t, strings.Join(rapid.SliceOfN(pieces, 1, 9).Draw(t, "pieces"), ""))
	})
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"${A:=${B}x}", "$${ A } ${ B}", `${A//\//$$}`, "${A:1:${B}}", "${#A}${A%%.*}${é,}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) < 200 && !strings.Contains(text, "\x00") {
			agree(t, text)
		}
	})
}
