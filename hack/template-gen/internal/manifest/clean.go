package manifest

import "strings"

// Clean undoes what editors and checkouts on Windows do to a text.
func Clean[Text string | []byte](text Text) Text {
	return Text(strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n"))
}
