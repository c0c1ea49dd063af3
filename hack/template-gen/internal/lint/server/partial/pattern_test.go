package partial

import (
	"regexp"
	"strings"
	"testing"
)

// TestMayMatchAgreesWithTryingEveryValue uses patterns that need no value longer than those tried.
func TestMayMatchAgreesWithTryingEveryValue(t *testing.T) {
	texts := func(longest int) []string {
		all := []string{""}
		for i := 0; len(all[i]) < longest; i++ {
			all = append(all, all[i]+"a", all[i]+"B", all[i]+"-")
		}
		return all
	}
	values, literals := texts(3), texts(2)
	patterns := []string{
		`^a+$`, `^[a]([-a]*[a])?$`, `B`, `^B|a$`, `^$`, `^(aB|Ba){1,2}$`, `(?i)^b-`, `^.{2,3}$`, `^[^-]*$`, `a$|^-B$`,
	}
	for _, pattern := range patterns {
		compiled, answers := regexp.MustCompile(pattern), map[bool]int{}
		for _, before := range literals {
			for _, after := range literals {
				u, want := Unknown{Literals: before + separator + after}, false
				for _, value := range append(values, "aBaB") {
					want = want || compiled.MatchString(u.Fill(value))
				}
				if answers[want]++; u.MayMatch(pattern) != want {
					t.Errorf("%s may match %s: got %v", strings.Join(u.Shape(), "${X}"), pattern, !want)
				}
			}
		}
		if answers[true] == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
	}
}
