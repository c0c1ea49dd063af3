package slice_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

func TestEachFunctionGivesItsResultAndLeavesItsArgument(t *testing.T) {
	words := []string{"b c", "a", "d e", "a"}
	hasSpace := func(word string) bool { return strings.Contains(word, " ") }
	for want, got := range map[string]any{
		`["b c","d e"]`:                    slice.Filter(words, hasSpace),
		`["a","a"]`:                        slice.Without(words, hasSpace),
		`["B C","A","D E","A"]`:            slice.Map(words, strings.ToUpper),
		`[]`:                               slice.Map(nil, strings.ToUpper),
		`["b","c","a","d","e","a"]`:        slice.FlatMap(words, strings.Fields),
		`"b c"`:                            slice.Find(words, hasSpace),
		`""`:                               slice.Find(words[1:2], hasSpace),
		`false`:                            slice.All(words, hasSpace),
		`true`:                             slice.All(words[:1], hasSpace),
		`2`:                                slice.Count(words, hasSpace),
		`8`:                                slice.Sum(words, func(word string) int { return len(word) }),
		`["a","b c","d e"]`:                slice.Unique(words),
		`{"a":true,"b c":true,"d e":true}`: slice.Set(words),
	} {
		if text, err := json.Marshal(got); err != nil || string(text) != want {
			t.Errorf("got %s, want %s (%v)", text, want, err)
		}
	}
	if got := strings.Join(words, ","); got != "b c,a,d e,a" {
		t.Errorf("the argument is now %s", got)
	}
}
