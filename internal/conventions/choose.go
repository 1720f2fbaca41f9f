package conventions

import (
	"slices"

	"github.com/atelier-works/factory/internal/inspect"
	"github.com/atelier-works/factory/internal/prompt"
)

// maxPromptBytes is the room for all the conventions in one prompt.
const maxPromptBytes = 100000

// Choose picks the files that fit in a prompt. It prefers those about the whole repository, then
// those about a touched path. The others come last, since the work may yet turn to them.
func Choose(files []File, touched []string) (given, leftOut []File) {
	var general, near, far []File
	for _, file := range files {
		switch {
		case len(file.Scope) == 0:
			general = append(general, file)
		case slices.ContainsFunc(touched, func(name string) bool { return inspect.Matches(file.Scope, name) }):
			near = append(near, file)
		default:
			far = append(far, file)
		}
	}
	room := maxPromptBytes
	for _, file := range slices.Concat(general, near, far) {
		if size := min(len(file.Text), prompt.ConventionBytes); file.Unread || size > room {
			leftOut = append(leftOut, file)
		} else {
			given, room = append(given, file), room-size
		}
	}
	return given, leftOut
}
