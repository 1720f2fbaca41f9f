package demo

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
)

// tour fills the Console with work in several states, and leaves two drafts to the visitor.
func (s *scene) tour(ctx context.Context) error {
	var numbers []int
	for _, issue := range agent.Issues() {
		numbers = append(numbers, s.openLabelled(issue))
	}
	vague := s.openLabelled(agent.Issue{Title: "Make the greeting nicer", Body: "It feels a bit plain."})

	link, err := client.Post[api.SignInLink](ctx, s.api, "/sign-in-links", struct{}{})
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nOpen the Console:\n\n  %s\n\n"+
		"Approve a draft in the Inbox, and follow it to a pull request that is ready to merge.\n"+
		"While the agent works, you can tell it something under its transcript.\n"+
		"The commands work too, in another terminal:\n\n"+
		"  export FACTORY_STATE_DIR=%s\n  factory items\n  factory open    # another sign-in link\n\nCtrl-C ends the demo.\n\n",
		link.URL, s.StateDir)

	// The visitor may get to an item first, so the demo's own decisions are allowed to fail.
	var group errgroup.Group
	group.Go(func() error {
		if err := s.approve(ctx, numbers[1]); err != nil {
			return err
		}
		return s.steer(ctx, numbers[1])
	})
	group.Go(func() error {
		return s.reject(ctx, vague, "Nicer how? Say what is printed.", "That is still a note, and no change.", "The issue is too vague.")
	})
	s.runCI(ctx)
	if err := group.Wait(); err != nil {
		s.Log.Debug("The demo left its script", "error", err)
	}
	return nil
}

// runCI plays the repository's CI, which passes every head, until ctx ends.
func (s *scene) runCI(ctx context.Context) {
	passed := map[string]bool{}
	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		for _, pull := range s.repo.Pulls() {
			if head := pull.State().HeadSHA; !passed[head] {
				passed[head] = true
				s.repo.SetCheck(head, github.Check{Name: "test", Conclusion: github.Success})
			}
		}
	}
}
