package demo

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// invite labels the sample issues, and leaves the decisions to the person.
func (s *stage) invite(context.Context) error {
	for _, issue := range agent.Issues() {
		s.label(issue)
	}
	fmt.Fprintf(s.Out, "\nThe sample issues are labelled. In another terminal:\n\n"+
		"  export FACTORY_STATE_DIR=%s\n  factory items\n  factory show %s#1\n  factory approve %[2]s#1\n\nCtrl-C ends the demo.\n\n",
		s.StateDir, repoName)
	return nil
}

// play takes one issue to its pull request.
func (s *stage) play(ctx context.Context) error {
	number := s.label(agent.Issues()[0])
	it, err := s.await(ctx, number, work.AwaitingApproval)
	if err != nil {
		return err
	}
	draft := it.Approvals[0]
	fmt.Fprintf(s.Out, "\nThe draft, which the demo approves by itself:\n\n%s\n", draft.Body)
	if _, err := client.Post[view.Approval](ctx, s.api, fmt.Sprintf("/approvals/%d/approve", draft.ID), api.Approve{Digest: draft.Digest}); err != nil {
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
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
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
	return view.ItemDetail{}, errors.New("the demo was interrupted")
}
