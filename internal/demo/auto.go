package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/work"
)

// play takes one issue to its pull request.
func (s *scene) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute) // a script must not wait for ever
	defer cancel()
	number := s.openLabelled(agent.Issues()[0])
	draft, err := s.awaitDraft(ctx, number)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nThe draft, which the demo approves by itself:\n\n%s\n", draft.Body)
	if err := s.approve(ctx, number); err != nil {
		return err
	}
	if err := s.steer(ctx, number); err != nil {
		return err
	}
	if _, err := s.await(ctx, number, work.PROpen); err != nil {
		return err
	}
	pull := s.repo.Pulls()[0]
	fmt.Fprintf(s.Out, "\nPull request #%d, as the simulated GitHub has it: %s\n\n%s\n\n", pull.Number, pull.State().Title, pull.State().Body)
	return nil
}
