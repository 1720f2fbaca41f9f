package demo

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// glance is how often the demo looks at its world.
const glance = 100 * time.Millisecond

// play takes one issue to its pull request.
func (s *stage) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute) // a script must not wait for ever
	defer cancel()
	number := s.label(agent.Issues()[0])
	draft, err := s.awaitDraft(ctx, number)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nThe draft, which the demo approves by itself:\n\n%s\n", draft.Body)
	if err := s.approve(ctx, number); err != nil {
		return err
	}
	if _, err := s.await(ctx, number, work.PROpen); err != nil {
		return err
	}
	pull := s.repo.Pulls()[0]
	fmt.Fprintf(s.Out, "\nPull request #%d, as the simulated GitHub has it: %s\n\n%s\n\n", pull.Number, pull.State().Title, pull.State().Body)
	return nil
}

func (s *stage) label(issue agent.Issue) (number int) {
	return s.repo.OpenIssue(s.maintainer, issue.Title, issue.Body, config.Default().TriggerLabel).Number
}

// await waits for an issue's item to reach a status.
func (s *stage) await(ctx context.Context, number int, status work.Status) (view.ItemDetail, error) {
	query := url.Values{"kind": {string(work.Issue)}, "number": {strconv.Itoa(number)}}
	for ; ctx.Err() == nil; time.Sleep(glance) {
		list, err := client.Get[view.Items](ctx, s.api, "/items", query)
		if err != nil {
			return view.ItemDetail{}, err
		}
		if len(list.Items) == 0 {
			continue
		}
		switch it := list.Items[0]; {
		case it.Status == status:
			return client.Get[view.ItemDetail](ctx, s.api, fmt.Sprintf("/items/%d", it.ID), nil)
		case !it.Status.Active():
			return view.ItemDetail{}, fmt.Errorf("the demo's item ended as %s: %s", it.Status, it.ReasonMessage)
		}
	}
	return view.ItemDetail{}, fmt.Errorf("wait for the demo's item: %w", ctx.Err())
}
