package gotemplate

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/test/testkit"
)

func values(t testing.TB) (values vars.Values) {
	testkit.Must(t, yaml.Unmarshal([]byte(`{V: 1.30, Off: false, Quoted: "false", No: no, Zero: 0, Empty: "", Nil: ~, N: 3, my-key: k, Secret: hunter2,
		List: [a, 007], Map: {z: "1", a: [true, {b: no}]}, Pools: [{name: a, size: 1}, {name: b}]}`), &values))
	return values
}

func TestRender(t *testing.T) {
	for _, c := range [][2]string{
		{`<<.V>> << $.No >> << index . "my-key" >> << index .List 1 >> << (index .Pools 0).name >>`, "1.30 no k 007 a"},
		{`<< if or .Off .Quoted .Empty .Nil .Unset .Unset.Deep >>x<< else if and .No .Zero >>y<< end >>`, "y"},
		{`<< .Quoted | not >> << or .Off "z" >> << ternary 1 2 .Quoted >>`, "true z 2"},
		{`<< if eq .Unset "a" >>x<< else if eq .N 3 >>y<< end >><< if gt .N 10 >>z<< end >>`, "y"},
		{`<< if and .Unset (required "no" .Unset) >>x<< end >>`, ""},
		{`<< .Off | default true >> << default "d" .Unset >> << .Unset | upper | default 5 >> << .Unset | default .Gone | default .N >>`, "false d 5 3"},
		{`<< with .Unset >><< . >><< else >>none<< end >> << with .V >><< . >><< end >>`, "none 1.30"},
		{`<< range $i, $p := .Pools >><< $i >><< $p.name >><< .size | default 9 >><< $.N >> << end >>`, "0a13 1b93 "},
		{`<< range .N >><< . >><< end >><< range splitList "," "a,b" >><< if eq . "b" >><< break >><< end >><< . >><< end >>`, "012a"},
		{`m:<< .Map | toYaml | nindent 2 >>`, "m:\n  a:\n    - true\n    - b: \"no\"\n  z: \"1\""},
		{`<< toJson .List >> << .V | quote >> << .No | b64enc >> << printf "%02d-%s" .N .V >> << join "+" .List >>`, `["a","007"] "1.30" bm8= 03-1.30 a+007`},
		{`<< "a>>b" | upper >> << "<<" >> .V << ">>" >>`, "A>>B << .V >>"},
		{"a\n<<- /* it's << .Gone >> */ ->>\nb << .V\n  | quote >>", `ab "1.30"`},
		{`<< define "t" >>[<< .V >>]<< end >><< template "t" . >><< $x := .N >><< $x >>`, "[1.30]3"},
		{"<< if .V >>\ncat << end >> log\nx\nend\n<< end >>", "\ncat << end >> log\nx\nend\n"},
		{"cat << \"EOF\n<< .V >> << it's << .N >>", "cat << \"EOF\n1.30 << it's 3"},
	} {
		got, err := Render("f", []byte(c[0]), values(t))
		if err != nil || string(got) != c[1] {
			t.Errorf("%s\ngives %q, %v\nwant  %q", c[0], got, err, c[1])
		}
	}
}

func TestRenderFails(t *testing.T) {
	for _, c := range [][2]string{
		{"<< .B >>\n<< range .A >><< end >><< .Map.x >>", "f: no value is given for A, B, Map.x"},
		{"<< .V | default .Gone >>", "no value is given for Gone"},
		{"\n<< required \"name the cloud\" .Cloud >>", "f:2: name the cloud"},
		{"\n<< .V | dfault 1 >>", `f:2: function "dfault" not defined. the nearest is "default"`},
		{`<< dfault 1 .V >>`, `"dfault" not defined`},
		{`<< .V | env >>`, `"env" not defined`},
		{"\n<< if .V >>\n\n", "f:2:1: this if has no end"},
		{`<< if .V = 1 >><< end >>`, `f:1: unexpected "="`},
		{`<< range $item := .Pools >><< $itme.Name >><< end >>`, `undefined variable "$itme"`},
		{`<< range .Secret >><< end >>`, "f:1: range needs a list"},
		{`<< .Secret | b64dec >>`, "illegal base64"},
		{`<< indent .Secret .V >>`, "the width must be"},
		{`<< range 9000 >><< range 9000 >><< end >><< end >>`, "exceeds the limit"},
		{`<< $s := "ab" >><< range 99 >><< $s = print $s $s >><< end >>`, "exceeds the limit"},
		{`<< $s := list 1 >><< range 99 >><< $s = list $s $s >><< end >>`, "exceeds the limit"},
		{`<< define "t" >><< template "t" >><< end >><< template "t" >>`, "depth"},
		{strings.Repeat(`<<"\"`, 1e6), "exceeds the limit"},
		{strings.Repeat("<< if .V >>", 2000), "exceeds the limit"},
	} {
		_, err := Render("f", []byte(c[0]), values(t))
		if err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.80s\ngives %v\nwant  %s", c[0], err, c[1])
		}
	}
}

func TestVariables(t *testing.T) {
	found, err := Variables("f", []byte(`<< .A >> << .B | default "b" | quote >>
<< if .C >><< .C >><< .D >><< end >><< range .E >><< .inner >><< $.A >><< end >><< index . "f-g" >>`))
	testkit.Must(t, err)
	var got []string
	for _, v := range found {
		got = append(got, fmt.Sprintf("%s %t %q %t %v", v.Name, v.Required, v.Default, v.Note != "", v.Uses))
	}
	want := `A true "" false [f:1:1 f:2:63]
B false "b" false [f:1:10]
C false "" false [f:2:1 f:2:12]
D false "" true [f:2:20]
E true "" false [f:2:37]
f-g true "" false [f:2:81]`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
}

// strays are pieces of shell, YAML and other engines, in which nothing is an action.
var strays = []string{
	"<<", "<<", "<<-", "<<<", ">>", ">>", "->>", "<", ">", "<<: *base", "<<<<<<< HEAD", "EOF", "'EOF'", `"EOF"`, `\EOF`, "eof", "END", "cat", "| tee",
	"$((1", "4", "2))", "(n + 1)", "$n", "${HOME}", "$$", "{{ .Values.x }}", "/etc/motd", "./run.log", "2>&1", "é", "\xff", "\n", "\r\n", "#",
}

func TestTextWithNoActionIsUnchanged(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom(strays).Draw(t, "piece") + rapid.SampledFrom([]string{" ", " ", ""}).Draw(t, "gap")
	})
	given := values(t)
	testkit.Property(t, "5000", func(t *rapid.T) {
		before := strings.Join(rapid.SliceOfN(text, 0, 12).Draw(t, "before"), "")
		for source, want := range map[string]string{before: before, before + " << .V >> " + before: before + " 1.30 " + before} {
			if got, err := Render("f", []byte(source), given); err != nil || string(got) != want {
				t.Fatalf("%q gives %q, %v", source, got, err)
			}
		}
	})
}

func TestWordsOfTheLanguageMayBeStray(t *testing.T) {
	for _, text := range []string{
		"cat << end >> f\nend", "cat <<else >> f", "cat << if >> f", "cat << default >> f", "cat << . >> f", "cat << true >> f", "cat << 1 >> f",
		"$(( 1 << len - 1 >> 2 ))", "$(( 1 << (4) >> 2 ))", "$(( a << $b >> $c ))", `cat << "EOF" | tee .env >> log`, "cat << eof .bashrc >> f",
		"cat << eof > .Xresources 2>> log", "cout << .5 >> x", "cat <<< .V >> f", "<< .V", "<<>>", "<<- ->>", "cat << /*.txt >> f",
	} {
		if got, err := Render("f", []byte(text), values(t)); err != nil || string(got) != text {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestCorpusIsUnchanged(t *testing.T) {
	corpus, given := os.DirFS(testkit.Shared(t, "corpus")), values(t)
	testkit.Must(t, fs.WalkDir(corpus, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(corpus, name)
		for action, result := range map[string]string{"": "", "<< .V >>": "1.30"} { // with an action, the file is parsed too
			if got, err := Render(name, []byte(action+string(text)), given); err != nil || string(got) != result+string(text) {
				t.Errorf("%s is changed: %v", name, err)
			}
		}
		return err
	}))
}

func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		`<< if not .V ->> a <<- else if eq .N 3 >><< end >>`, `<< range $i, $p := .Pools >><< $p.name | quote >><< end >>`,
		`<< define "t" >><< (index . "V").x >><< end >><< template "t" . >>`, "cat << end >> f\nend\n<</* c */>>", `<< printf "%d" .N | indent 2 >>`,
	} {
		f.Add(seed)
	}
	given := values(f)
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Render("f", []byte(text), given)
		for _, problem := range finding.All(err) {
			if problem.Pos.File != "f" || strings.Contains(problem.Cause, "runtime error") {
				t.Fatal(problem)
			}
		}
	})
}
