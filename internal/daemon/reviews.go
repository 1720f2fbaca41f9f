package daemon

import "context"

// buildReviews makes the review stage.
func (d *Daemon) buildReviews(context.Context) error {
	d.stages.RegisterReview()
	return nil
}
