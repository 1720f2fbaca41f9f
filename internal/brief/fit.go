package brief

import (
	"slices"

	"github.com/atelier-works/factory/internal/prompt"
)

const (
	saidBytes    = 120000
	frameBytes   = 250 // what a prompt puts around one saying
	namedDropped = 30
)

// fit drops the oldest sayings until the rest fit in room. Those of maintainers are dropped last, and their newest is always kept.
func fit(b *prompt.Brief, room int) {
	newest := -1
	for i, saying := range b.Said {
		if room -= saying.Size() + frameBytes; saying.Role == prompt.Maintainer {
			newest = i
		}
	}
	dropped := make([]bool, len(b.Said))
	for _, maintainers := range []bool{false, true} {
		for i, saying := range b.Said {
			if room < 0 && i != newest && saying.Act != prompt.Drafted && (saying.Role == prompt.Maintainer) == maintainers {
				dropped[i], room = true, room+saying.Size()+frameBytes
			}
		}
	}
	var kept []prompt.Saying
	for i, saying := range b.Said {
		if dropped[i] {
			b.Dropped = append(b.Dropped, prompt.Saying{Role: saying.Role, Act: saying.Act, At: saying.At, On: saying.On, Request: saying.Request})
		} else {
			kept = append(kept, saying)
		}
	}
	b.Said, b.Omitted = kept, len(b.Dropped)
	b.Dropped = slices.Delete(b.Dropped, 0, max(0, b.Omitted-namedDropped))
}
