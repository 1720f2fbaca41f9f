package discover

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// readsPerPoll is how many sources one poll reads. At the default of a poll
// each five seconds, that is 144 requests a minute.
const readsPerPoll = 12

// method is a way of finding out what has changed.
type method int

const (
	byRepository method = iota // a conditional listing of one repository
	byOwner                    // one conditional listing of all of an owner's repositories
	byBatch                    // a batched query for the labels, where GitHub denies that listing
)

// source is what one read covers.
type source struct {
	method method
	owner  string
	repos  []db.Repository
}

type sourceKey struct {
	method method
	name   string
}

func (s source) key() sourceKey {
	if s.method == byRepository {
		return sourceKey{s.method, strconv.FormatInt(s.repos[0].ID, 10)}
	}
	return sourceKey{s.method, s.owner}
}

// name is that of the source's repository or owner.
func (s source) name() string {
	if s.method == byRepository {
		return s.repos[0].Name
	}
	return s.owner
}

// plan picks the methods. A repository's own listing is the surest, so owners
// are read as a whole, largest first, only until the sources fit into one poll.
// A batch shows only labels, so the busy repositories in it are listed as well.
func plan(repos []db.Repository, unlistable map[string]bool, busy []int64) (sources []source) {
	owned := map[string][]db.Repository{}
	for _, repo := range repos {
		owner := ownerOf(repo.Name)
		owned[owner] = append(owned[owner], repo)
	}
	largestFirst := slices.SortedFunc(maps.Keys(owned), func(a, b string) int {
		return cmp.Or(len(owned[b])-len(owned[a]), cmp.Compare(a, b))
	})
	reads := len(repos)
	for _, owner := range largestFirst {
		whole := source{method: byRepository, owner: owner, repos: owned[owner]}
		if reads > readsPerPoll && len(whole.repos) > 1 {
			reads -= len(whole.repos) - 1
			whole.method = byOwner
			if unlistable[owner] {
				whole.method = byBatch
			}
			sources = append(sources, whole)
		}
		for i, repo := range whole.repos {
			if whole.method == byRepository || whole.method == byBatch && slices.Contains(busy, repo.ID) {
				sources = append(sources, source{method: byRepository, owner: owner, repos: whole.repos[i : i+1]})
			}
		}
	}
	return sources
}

// mostOverdue keeps the sources that one poll reads. One that covers many repositories falls due sooner.
func mostOverdue(sources []source, unread func(source) time.Duration) []source {
	overdue := func(s source) float64 { return unread(s).Seconds() * float64(min(len(s.repos), 50)) }
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(overdue(b), overdue(a)) })
	return sources[:min(len(sources), readsPerPoll)]
}
