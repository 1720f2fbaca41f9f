package demo

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// glance is how often the demo looks at its world.
const glance = 100 * time.Millisecond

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

func (s *stage) approve(ctx context.Context, number int) error {
	draft, err := s.awaitDraft(ctx, number)
	if err == nil {
		_, err = client.Post[view.Approval](ctx, s.api, fmt.Sprintf("/approvals/%d/approve", draft.ID), api.Approve{Digest: draft.Digest})
	}
	return err
}

// steer tells an issue's implementer something, once that has started.
func (s *stage) steer(ctx context.Context, number int) error {
	const text = "Please keep the change small."
	implementing := func(run view.AgentRun) bool { return run.Stage == "implement" }
	for ; ; time.Sleep(glance) {
		list, err := client.Get[view.Items](ctx, s.api, "/items", url.Values{"kind": {string(work.Issue)}, "number": {strconv.Itoa(number)}})
		if err != nil {
			return err
		}
		path := fmt.Sprintf("/items/%d", list.Items[0].ID)
		it, err := client.Get[view.ItemDetail](ctx, s.api, path, nil)
		if err != nil || !it.Status.Active() {
			return err
		}
		if slices.ContainsFunc(it.Runs, implementing) {
			steered, err := client.Post[view.Steered](ctx, s.api, path+"/steer", api.Steer{Text: text})
			if err == nil {
				fmt.Fprintf(s.Out, "\nThe demo steers the agent:\n\n  factory steer %d %q\n  %s\n\n", it.ID, text, steered.Sentence())
			}
			return err
		}
	}
}

// reject turns down one draft for each reason.
func (s *stage) reject(ctx context.Context, number int, reasons ...string) error {
	for _, reason := range reasons {
		draft, err := s.awaitDraft(ctx, number)
		if err != nil {
			return err
		}
		if _, err := client.Post[view.Approval](ctx, s.api, fmt.Sprintf("/approvals/%d/reject", draft.ID), api.Reject{Reason: reason}); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) awaitDraft(ctx context.Context, number int) (view.Approval, error) {
	for {
		it, err := s.await(ctx, number, work.AwaitingApproval)
		if err != nil {
			return view.Approval{}, err
		}
		if it.Approvals[0].Status == work.RequestPending {
			return it.Approvals[0], nil
		}
		time.Sleep(glance) // the last decision is still being applied
	}
}
