package approval

import (
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// resumeStep returns to the workflow's step that asked, which finds the decision by its own key.
func (a *Approvals) resumeStep(r *flow.Run, it work.Item, request db.ApprovalRequest) (work.Outcome, error) {
	course, err := a.DB.GetCourse(r.Context(), it.ID)
	return work.Outcome{To: item.StatusFor(course.Plan, course.Next().At), Message: verdict("The step "+course.Current()+" was", request)}, err
}
