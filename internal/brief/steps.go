package brief

import (
	"context"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workflow"
)

// addSteps adds what the steps of the issue's workflow have written, printed or failed with.
func (r *Reader) addSteps(ctx context.Context, b *prompt.Brief, issue work.Item) error {
	course, err := r.db.GetCourse(ctx, issue.ID)
	if db.Missing(err) {
		return nil
	}
	for _, step := range course.All() {
		result := course.Results[step.Name]
		if result.Document+result.Output+result.Failure == "" {
			continue
		}
		told := prompt.StepResult{
			Name: step.Name, Document: prompt.Text(result.Document), Output: prompt.Text(result.Output), Failure: prompt.Text(result.Failure),
			Approved: result.By != "", PassedOver: result.State == workflow.Failed,
		}
		if step.Kind == workflow.Run {
			told.Command = prompt.Text(step.Text)
		}
		b.Steps = append(b.Steps, told)
	}
	return err
}
