package discover

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/db"
)

// fleet gives each owner that many repositories, numbered from 1 in the order of the owners' names.
func fleet(sizes map[string]int) (repos []db.Repository) {
	for _, owner := range slices.Sorted(maps.Keys(sizes)) {
		for n := range sizes[owner] {
			repos = append(repos, db.Repository{ID: int64(len(repos) + 1), Name: fmt.Sprint(owner, "/r", n)})
		}
	}
	return repos
}

func TestPlan(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sizes      map[string]int
		unlistable map[string]bool
		busy       []int64
		want       map[method]int
	}{
		"a few":                 {sizes: map[string]int{"a": 12}, want: map[method]int{byRepository: 12}},
		"one too many":          {sizes: map[string]int{"a": 13}, busy: []int64{1}, want: map[method]int{byOwner: 1}},
		"an owner in two cases": {sizes: map[string]int{"a": 9, "A": 9}, want: map[method]int{byOwner: 1}},
		"only the largest":      {sizes: map[string]int{"a": 1000, "b": 5}, want: map[method]int{byOwner: 1, byRepository: 5}},
		"two large ones":        {sizes: map[string]int{"a": 99, "b": 12, "c": 1}, want: map[method]int{byOwner: 2, byRepository: 1}},
		"an App with work in two": {
			sizes: map[string]int{"a": 100}, unlistable: map[string]bool{"a": true}, busy: []int64{3, 70},
			want: map[method]int{byBatch: 1, byRepository: 2},
		},
	} {
		got := map[method]int{}
		for _, s := range plan(fleet(c.sizes), c.unlistable, c.busy) {
			got[s.method]++
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v sources by method, want %v", name, got, c.want)
		}
	}
}

func TestSourcesTakeTurnsWhenTheyAreTooMany(t *testing.T) {
	t.Parallel()
	sizes := map[string]int{"large": 500}
	for n := range 3 * (readsPerPoll - 1) {
		sizes[fmt.Sprint("small", n)] = 1
	}
	lastRead, reads := map[sourceKey]int{}, map[sourceKey]int{}
	for poll := 1; poll <= 6; poll++ {
		unread := func(s source) time.Duration { return time.Duration(poll-lastRead[s.key()]) * time.Second }
		for _, s := range mostOverdue(plan(fleet(sizes), nil, nil), unread) {
			lastRead[s.key()] = poll
			reads[s.key()]++
		}
	}
	for _, s := range plan(fleet(sizes), nil, nil) {
		if want := map[method]int{byOwner: 6, byRepository: 2}[s.method]; reads[s.key()] != want {
			t.Errorf("%s was read %d times in six polls, want %d", s.owner, reads[s.key()], want)
		}
	}
}

func TestBatchesShrinkAndGrowAgain(t *testing.T) {
	t.Parallel()
	var b batcher
	expect := func(when string, want int) {
		t.Helper()
		if b.size() != want {
			t.Errorf("%s: the size is %d, want %d", when, b.size(), want)
		}
	}
	b.timedOut(20)
	b.succeeded()
	expect("after a short batch timed out", 6)
	for range 49 {
		b.succeeded()
	}
	expect("after many answers", 12)
	b.timedOut(1)
	expect("in an outage", 1)
	b.succeeded()
	expect("after the outage", largestBatch)
}
