package inspect

import "strings"

// Concerns reports whether a line that Finding.String wrote is about a path.
// A stored request holds its findings in that form alone.
func Concerns(line, path string) bool {
	return path != "" && strings.HasPrefix(line, strings.TrimSuffix(Finding{Path: path}.String(), " "))
}
