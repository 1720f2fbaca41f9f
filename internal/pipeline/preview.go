package pipeline

import (
	"fmt"
	"math"
	"strings"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// Previewed is the reason code of an item whose preview is done.
const Previewed = "previewed"

// RegisterPreview replaces the first stage of issues and of reviews with one
// that hands its result to keep, and ends the item before anything is posted.
// It is for a daemon that serves nothing else.
func (s *Stages) RegisterPreview(keep func(markdown string)) {
	s.Items.Register(item.Stage{
		Name: "preview", Statuses: []work.Status{work.Issue.First(), work.PRReview.First()}, Lane: flow.Agent,
		Run: func(r *flow.Run, it work.Item) (work.Outcome, error) {
			preview := s.previewDraft
			if it.Kind == work.PRReview {
				preview = s.previewReview
			}
			markdown, err := preview(r, it)
			if err != nil {
				return s.unlessLasting(r, err)
			}
			keep(markdown)
			return work.Outcome{}, work.NewStop(work.Cancelled, work.Afresh, Previewed, "", "")
		},
	})
}

func (s *Stages) previewDraft(r *flow.Run, it work.Item) (string, error) {
	from, err := s.readStart(r, it)
	if err != nil {
		return "", err
	}
	draft, err := flow.Step(r, "draft", s.draft(r, it, from), flow.Unhurried)
	parts := []string{draft.Text()}
	for _, diagram := range draft.Diagrams {
		parts = append(parts, fmt.Sprintf("_The diagram %q is not shown._\n", diagram.Name))
	}
	return strings.Join(parts, "\n"), err
}

// previewReview reads all of the pull request, whatever earlier reviews have seen.
func (s *Stages) previewReview(r *flow.Run, it work.Item) (string, error) {
	report, err := (&reviewer{Stages: s, run: r, item: it}).examine()
	if err != nil {
		return "", err
	}
	return report.post().Markdown(), nil
}

// unlessLasting returns err, unless it is a wait for an outage that has raised
// a notice. A daemon sits those out, but here a person is waiting.
func (s *Stages) unlessLasting(r *flow.Run, err error) (work.Outcome, error) {
	if !flow.IsWait(err) {
		return work.Outcome{}, err
	}
	notices, listErr := s.DB.ListNotices(r.Context(), math.MaxInt64, 1)
	if listErr != nil || len(notices) == 0 {
		return work.Outcome{}, err
	}
	return work.Outcome{}, work.NewStop(work.Failed, work.Afresh, notices[0].Code, notices[0].Title+".", "")
}
