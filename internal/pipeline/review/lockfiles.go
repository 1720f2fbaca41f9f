package review

import (
	"fmt"
	"strings"
)

// lockfileBytes is how much of all lockfiles' changes is shown.
const lockfileBytes = 60000

// Lockfiles renders the changes that no part holds, and that are often all there is to a dependency update.
func (c *Change) Lockfiles() string {
	var text strings.Builder
	for _, file := range c.fresh {
		if !file.Lockfile {
			continue
		}
		fmt.Fprintf(&text, "=== %s\n", describe(file))
		for _, line := range shownLines(file) {
			if text.Len() > lockfileBytes {
				return text.String() + "[The rest of the lockfiles' changes is left out.]\n"
			}
			writeLine(&text, line)
		}
	}
	return text.String()
}
