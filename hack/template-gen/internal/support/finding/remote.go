package finding

import "strings"

// URLSlash stands for a slash of the URL with which the name of a remote file starts. It keeps
// the URL one element of the path, which path.Join leaves whole. No local name has it.
const URLSlash = "\x00_"

// Readable writes the names of remote files in a text as URLs.
func Readable(text string) string { return strings.ReplaceAll(text, URLSlash, "/") }
