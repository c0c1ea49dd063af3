package vars

import (
	"maps"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/test/testkit"
)

func TestParseValuesAsPeopleSaveThem(t *testing.T) {
	want := map[string]string{"V": "1.30", "N": "007", "B": "no", "E": "", "G": "A=true,B=x#y", "Q": `it's # "q" $X`, "M": "a\nb\n", "L": "[a, 010]"}
	for _, clean := range []string{
		"# on top\n\nV=1.30 # why\nexport N=007\n  B = no  \nE=\nG=A=true,B=x#y\nQ=\"it's # \\\"q\\\" \\$X\" # why\nM='a\nb\n'\nL=[a, 010]\n",
		"# on top\n---\nV: 1.30 # why\nN: 007\nB: &b no\nE:\nG: A=true,B=x#y\n---\n<<: {Q: 'it''s # \"q\" $X'}\nM: |\n  a\n  b\nL:\n- a # first\n- 010\n...\n",
		`{"V": 1.30, "N": "007", "B": "no", "E": "", "G": "A=true,B=x#y", "Q": "it's # \"q\" $X", "M": "a\nb\n", "L": "[a, 010]"}` + "\n",
	} {
		for _, saved := range []string{clean, "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSuffix(clean, "\n")} {
			values, err := ParseValues("f", []byte(saved))
			testkit.Must(t, err)
			got := map[string]string{}
			for name := range values {
				got[name] = values.Text(name)
			}
			if !maps.Equal(got, want) {
				t.Errorf("%q gives %q", saved, got)
			}
		}
	}
}

func TestParseValuesFailsWithoutShowingOne(t *testing.T) {
	for text, want := range map[string]string{
		"A='1\n2'\nhunter2\n":          "f:3: this line is not KEY=value",
		"A=\"hunter2\n":                "f:1: the value of A has no closing quote",
		"A='x'hunter2\n":               "f:1: the value of A has text after",
		"hunter2\n":                    "f:1: the values are neither",
		"A: 1\nB: *hunter2\n":          "f:2: a value starts with *",
		"A: hunter2\nA: 2\n":           `f:2: the key "A" is given twice`,
		"A=1\n<<<<<<< HEAD\nB=hunter2": "f:2: a merge-conflict marker",
	} {
		if _, err := ParseValues("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzParseValues(f *testing.F) {
	for _, seed := range []string{"A=1\nB='x\ny' # c", "A: [1, {b: c}]", `""`, "a 'b' \"$c\" `d` \\n\n#", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := ParseValues("f", []byte(text))
		for name := range values {
			values.Text(name)
		}
		if values, err := ParseValues("f", []byte("A="+Quote(text)+"\n")); err != nil || values.Text("A") != text {
			t.Fatalf("%s comes back as %q, %v", Quote(text), values.Text("A"), err)
		}
	})
}
