package split

import (
	"slices"
	"strings"
	"unicode"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// products are the names that people write as one word.
var products = strings.NewReplacer("OpenStack", "Openstack", "CloudStack", "Cloudstack", "KThrees", "K3s")

// kebab turns GCPMachineTemplate into gcp-machine-template.
func kebab(name string) string {
	letters := []rune(products.Replace(name))
	is := func(i int, class func(rune) bool) bool { return i >= 0 && i < len(letters) && class(letters[i]) }
	var spaced []rune
	for i, letter := range letters {
		endsAcronym := is(i-2, unicode.IsUpper) && is(i+1, unicode.IsLower) && is(i+2, unicode.IsLower)
		if unicode.IsUpper(letter) && (!is(i-1, unicode.IsUpper) || endsAcronym) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, letter)
	}
	return slug(string(spaced))
}

// slug makes the name of a file of some phrases. It leaves out a word that an earlier phrase has.
func slug(phrases ...string) string {
	const longest = 60
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	var words []string
	for _, phrase := range phrases {
		own := strings.FieldsFunc(strings.ToLower(phrase), isGap)
		words = append(words, slice.Filter(own, func(word string) bool { return !slices.Contains(words, word) })...)
	}
	name := []rune(strings.Join(words, "-"))
	return strings.Trim(string(name[:min(len(name), longest)]), "-")
}

func plural(word string) string {
	switch {
	case strings.HasSuffix(word, "s"):
		return word + "es"
	case strings.HasSuffix(word, "y") && !strings.HasSuffix(word, "ey") && !strings.HasSuffix(word, "ay"):
		return strings.TrimSuffix(word, "y") + "ies"
	}
	return word + "s"
}
