package item

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// SaveCourse stores what an item's steps have come to, and which it is at.
func SaveCourse(ctx context.Context, tx *db.Tx, it work.Item, course workflow.Course) error {
	RefreshStandings(ctx, tx, it.Repo.ID, it.Number)
	step := ""
	if it.Status.Active() || it.Status.Stopped() {
		step = course.Current()
	}
	return tx.SaveCourse(ctx, it.ID, course, step)
}

// followCourse notes what a move means for an issue's steps, and reports whether any is left.
func followCourse(ctx context.Context, tx *db.Tx, it work.Item, out work.Outcome) (stepsLeft bool, err error) {
	course, err := tx.GetCourse(ctx, it.ID)
	if err != nil {
		if db.Missing(err) { // its first run has yet to read them
			return true, nil
		}
		return false, err
	}
	switch {
	case out.NewAttempt:
		course.Rewind(max(course.Index(workflow.Requirements), 0))
	case it.Status == work.Approved && it.Reason.Code != "":
		course.PassRequirements()
		course.SkipRest()
	case it.Status == work.Approved, it.Status == work.Implementing:
		course.PassRequirements()
	case it.Status == work.PROpen:
		course.Record(course.Steps[len(course.Steps)-1], workflow.Result{State: workflow.Done})
	}
	return course.Current() != "", SaveCourse(ctx, tx, it, course)
}

// StatusFor is the status in which the step at a place of a plan runs.
func StatusFor(plan workflow.Plan, at int) work.Status {
	if plan.Drafts(at) {
		return work.Drafting
	}
	return work.Implementing
}
