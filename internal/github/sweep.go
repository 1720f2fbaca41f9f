package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/shurcooL/githubv4"
)

// Sweep is what Hub.Sweep found.
type Sweep struct {
	Entries []Entry
	// Failed holds, by id, the repositories of which nothing is known.
	Failed map[int64]error
}

// Sweep finds the open issues and pull requests that have any of the labels, in
// one GraphQL batch for each credential; 25 to 50 repositories make a good one.
// It uses an owner's read-only token if there is one.
//
// It returns an error if no batch was answered, or if one took too long: that is
// an UnavailableError with Timeout set, and the cure is a smaller batch.
func (h *Hub) Sweep(ctx context.Context, repos []*Client, labels []string) (Sweep, error) {
	result := Sweep{Failed: map[int64]error{}}
	if len(labels) == 0 {
		return result, nil
	}
	batches, unanswered := h.byReadingKey(repos), 0
	for key, batch := range batches {
		s := sweeper{via: &route{hub: h, key: key}, labels: labels, failed: map[int64]error{}}
		err := readError(fmt.Sprintf("sweep %d repositories", len(batch)), s.run(ctx, batch))
		if err == nil {
			result.Entries = append(result.Entries, s.entries...)
			maps.Copy(result.Failed, s.failed)
			continue
		}
		if unanswered++; unanswered == len(batches) || TimedOut(err) {
			return Sweep{}, err
		}
		for _, repo := range batch {
			result.Failed[repo.id] = err
		}
	}
	slices.SortFunc(result.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.RepoID, b.RepoID), cmp.Compare(a.Number, b.Number))
	})
	result.Entries = slices.CompactFunc(result.Entries, Entry.same)
	return result, nil
}

func (h *Hub) byReadingKey(repos []*Client) map[*credential][]*Client {
	batches := map[*credential][]*Client{}
	for _, repo := range repos {
		key := h.keys.forReading(repo.owner)
		batches[key] = append(batches[key], repo)
	}
	return batches
}

// anyMatch only asks whether a label is in use, and costs one point for fifty repositories.
// allMatches costs twenty times that, so it is asked only of the repositories that have a match.
type anyMatch struct {
	identity
	Issues struct{ Nodes []struct{ Number int } } `graphql:"issues(first: 1, states: [OPEN], labels: $labels)"`
	Pulls  struct{ Nodes []struct{ Number int } } `graphql:"pullRequests(first: 1, states: [OPEN], labels: $labels)"`
}

type allMatches struct {
	identity
	Issues matches `graphql:"issues(first: 20, states: [OPEN], labels: $labels)"`
	Pulls  matches `graphql:"pullRequests(first: 20, states: [OPEN], labels: $labels)"`
}

type matches struct {
	Nodes []struct {
		Number    int
		UpdatedAt time.Time
		Labels    struct{ Nodes labelNodes } `graphql:"labels(first: 100)"`
	}
	PageInfo struct{ HasNextPage bool }
}

// sweeper sweeps the repositories of one credential.
type sweeper struct {
	via     *route
	labels  []string
	entries []Entry
	failed  map[int64]error
}

func (s *sweeper) run(ctx context.Context, repos []*Client) error {
	var matching []*Client
	err := askEach(ctx, s, repos, func(repo *Client, found anyMatch) {
		if len(found.Issues.Nodes)+len(found.Pulls.Nodes) > 0 {
			matching = append(matching, repo)
		}
	})
	if err != nil || len(matching) == 0 {
		return err
	}
	return askEach(ctx, s, matching, func(repo *Client, found allMatches) {
		if found.Issues.PageInfo.HasNextPage || found.Pulls.PageInfo.HasNextPage {
			s.list(ctx, repo)
			return
		}
		s.add(repo, found.Issues, false)
		s.add(repo, found.Pulls, true)
	})
}

// askEach selects T in every repository with one query, and calls use with each answer that has no fault.
func askEach[T selection](ctx context.Context, s *sweeper, repos []*Client, use func(*Client, T)) error {
	vars := variables{"labels": convert(s.labels, func(name string) githubv4.String { return githubv4.String(name) })}
	answers, faults, err := selectEach[T](ctx, s.via, repos, vars)
	if err != nil {
		return err
	}
	for i, repo := range repos {
		found := answers[i]
		switch fault := faults[i]; {
		case fault == nil && found.repositoryID() == repo.id:
			use(repo, found)
		case fault == nil || errors.Is(fault, ErrNotFound):
			s.follow(ctx, repo)
		default:
			s.failed[repo.id] = readError("sweep "+repo.FullName(), fault)
		}
	}
	return nil
}

func (s *sweeper) add(repo *Client, found matches, pull bool) {
	for _, node := range found.Nodes {
		s.entries = append(s.entries, Entry{
			RepoID: repo.id, Number: node.Number, Pull: pull, Open: true,
			Labels:    node.Labels.Nodes.names(),
			UpdatedAt: node.UpdatedAt,
		})
	}
}

// follow reads a repository by its id, since its name no longer leads to it. That also
// finds the new name for the next sweep.
func (s *sweeper) follow(ctx context.Context, repo *Client) {
	if _, err := repo.Info(ctx); err != nil {
		s.failed[repo.id] = err
		return
	}
	s.list(ctx, repo)
}

// list reads one repository through REST.
func (s *sweeper) list(ctx context.Context, repo *Client) {
	var all []Entry
	for _, label := range s.labels {
		entries, err := repo.Labelled(ctx, label)
		if err != nil {
			s.failed[repo.id] = err
			return
		}
		all = append(all, entries...)
	}
	s.entries = append(s.entries, all...)
}
