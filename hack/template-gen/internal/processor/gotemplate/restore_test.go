package gotemplate

import (
	"testing"

	yamlv2 "go.yaml.in/yaml/v2"
)

// FuzzRestore holds that what kustomize's emitter prints changes only where it has an action.
func FuzzRestore(f *testing.F) {
	f.Add("\t" + `cat << "EOF" >> log; echo $((1 << 4 >> 2)); tee <<< 'a long enough line for the emitter to break it' >> log`)
	f.Add(`# a line that is long enough for the emitter to break it << .A | default "b's \"c\" d" >>`)
	f.Fuzz(func(t *testing.T, value string) {
		emitted, err := yamlv2.Marshal(map[string]string{"key": value})
		if err != nil {
			t.Skip()
		}
		if restored := Restore(emitted); string(restored) != string(emitted) && !isAction(value) {
			t.Fatalf("%q became %q", emitted, restored)
		}
	})
}
