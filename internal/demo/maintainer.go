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

const pollInterval = 100 * time.Millisecond

func (s *scene) openLabelled(issue agent.Issue) (number int) {
	return s.repo.OpenIssue(s.maintainer, issue.Title, issue.Body, config.Default().TriggerLabel).Number
}

// awaitItem waits until an issue has an item for which done is true, or that has ended.
func (s *scene) awaitItem(ctx context.Context, number int, done func(view.ItemDetail) bool) (view.ItemDetail, error) {
	query := url.Values{"kind": {string(work.Issue)}, "number": {strconv.Itoa(number)}}
	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		list, err := client.Get[view.Items](ctx, s.api, "/items", query)
		if err != nil {
			return view.ItemDetail{}, err
		}
		if len(list.Items) == 0 {
			continue
		}
		it, err := client.Get[view.ItemDetail](ctx, s.api, fmt.Sprintf("/items/%d", list.Items[0].ID), nil)
		if err != nil || done(it) || !it.Status.Active() {
			return it, err
		}
	}
	return view.ItemDetail{}, fmt.Errorf("wait for the demo's item: %w", ctx.Err())
}

// await waits for an issue's item to reach a status.
func (s *scene) await(ctx context.Context, number int, status work.Status) (view.ItemDetail, error) {
	it, err := s.awaitItem(ctx, number, func(it view.ItemDetail) bool { return it.Status == status })
	if err == nil && it.Status != status {
		err = fmt.Errorf("the demo's item ended as %s: %s", it.Status, it.ReasonMessage)
	}
	return it, err
}

func (s *scene) approve(ctx context.Context, number int) error {
	draft, err := s.awaitDraft(ctx, number)
	if err == nil {
		_, err = client.Post[view.Approval](ctx, s.api, fmt.Sprintf("/approvals/%d/approve", draft.ID), api.Approve{Digest: draft.Digest})
	}
	return err
}

// steer tells an issue's implementer something, once that has started.
func (s *scene) steer(ctx context.Context, number int) error {
	const text = "Please keep the change small."
	implementing := func(run view.AgentRun) bool { return run.Stage == "implement" }
	it, err := s.awaitItem(ctx, number, func(it view.ItemDetail) bool { return slices.ContainsFunc(it.Runs, implementing) })
	if err != nil || !it.Status.Active() {
		return err
	}
	steered, err := client.Post[view.Steered](ctx, s.api, fmt.Sprintf("/items/%d/steer", it.ID), api.Steer{Text: text})
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nThe demo steers the agent:\n\n  factory steer %d %q\n  %s\n\n", it.ID, text, steered.Sentence())
	return nil
}

// reject turns down one draft for each reason.
func (s *scene) reject(ctx context.Context, number int, reasons ...string) error {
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

func (s *scene) awaitDraft(ctx context.Context, number int) (view.Approval, error) {
	for {
		it, err := s.await(ctx, number, work.AwaitingApproval)
		if err != nil {
			return view.Approval{}, err
		}
		if it.Approvals[0].Status == work.RequestPending {
			return it.Approvals[0], nil
		}
		time.Sleep(pollInterval) // the last decision is still being applied
	}
}
