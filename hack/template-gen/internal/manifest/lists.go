package manifest

import (
	"slices"
	"strings"
)

// HoldsArguments reports whether a field's name says that it lists the arguments of a command.
func HoldsArguments(field string) bool { return endsInAny(field, "args", "arguments", "-arg") }

// AddsUp reports whether a field's name says that each item of its list counts on its own, as
// commands and files do. Any other list, such as one of CIDRs or zones, is one setting.
func AddsUp(field string) bool {
	if endsInAny(field, "profiles") {
		return false
	}
	return HoldsArguments(field) ||
		endsInAny(field, "commands", "files", "users", "extraenvs") ||
		endsInAny(field, "extravolumes", "mounts", "filesystems", "partitions")
}

func endsInAny(field string, endings ...string) bool {
	field = strings.ToLower(field)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(field, ending) })
}
