package inspect

import (
	"fmt"
	"strconv"
)

// maxFindings ends a search, since nobody reads further. It holds for the weakenings in one file, and for the secrets in all.
const maxFindings = 1000

// Finding is one thing wrong with a change. It never quotes a secret.
type Finding struct {
	Path   string // empty if it is about the whole change
	Line   int    // zero if it is about the whole file
	Detail string
	Always bool // it holds whatever the change touches
}

// String is one line for the agent or a person.
func (f Finding) String() string {
	place := f.Path
	if quoted := strconv.Quote(place); quoted != `"`+place+`"` {
		place = quoted
	}
	switch {
	case place == "":
		return f.Detail
	case f.Line > 0:
		return fmt.Sprintf("%s:%d: %s", place, f.Line, f.Detail)
	}
	return place + ": " + f.Detail
}
