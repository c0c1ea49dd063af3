package shell

import "strings"

// SplitHeader splits the comments, empty lines and --- lines off the top of a text.
func SplitHeader(text string) (header, body string) {
	length := 0
	for line := range strings.Lines(text) {
		if bare := strings.TrimSpace(line); bare != "" && bare != "---" && !strings.HasPrefix(line, "#") {
			break
		}
		length += len(line)
	}
	return text[:length], text[length:]
}

// HeaderKey is the value of the target key header that writes these lines.
func HeaderKey(lines string) string {
	if lines == "\n" || strings.HasSuffix(lines, "\n\n") { // the key adds a newline only if there is none
		return lines
	}
	return strings.TrimSuffix(lines, "\n")
}

func isHeader(text string) bool {
	_, body := SplitHeader(text)
	return text == "" || body == "" && strings.HasSuffix(text, "\n")
}
