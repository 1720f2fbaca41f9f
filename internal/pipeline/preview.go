package pipeline

import (
	"math"

	"github.com/atelier-works/factory/internal/flow"
	"github.com/atelier-works/factory/internal/item"
	"github.com/atelier-works/factory/internal/work"
)

// Previewed is the reason code of an item whose preview is done.
const Previewed = "previewed"

// RegisterPreview replaces the stages of issues and of reviews with one
// that hands its result to keep, and ends the item before anything is posted.
// It is for a daemon that serves nothing else.
func (s *Stages) RegisterPreview(keep func(markdown string)) {
	s.Items.Register(item.Stage{
		Name: "preview", Statuses: []work.Status{work.Picked, work.Drafting, work.Implementing, work.Reviewing}, Lane: flow.Agent,
		Run: func(r *flow.Run, it work.Item) (out work.Outcome, err error) {
			var markdown string
			if it.Kind == work.PRReview {
				markdown, err = s.previewReview(r, it)
			} else {
				out, markdown, err = s.previewTurn(r, it)
			}
			if err != nil {
				return s.failIfOutageLasts(r, err)
			}
			if out.To != "" {
				return out, nil
			}
			keep(markdown)
			return work.Outcome{}, work.NewStop(work.Cancelled, work.Afresh, Previewed, "", "")
		},
	})
}

// previewReview reads all of the pull request, whatever earlier reviews have seen.
func (s *Stages) previewReview(r *flow.Run, it work.Item) (string, error) {
	report, err := (&reviewer{Stages: s, run: r, item: it}).examine()
	if err != nil {
		return "", err
	}
	return report.post().Markdown(), nil
}

// failIfOutageLasts returns err, unless it is a wait for an outage that has raised
// a notice. A daemon sits those out, but here a person is waiting.
func (s *Stages) failIfOutageLasts(r *flow.Run, err error) (work.Outcome, error) {
	if !flow.IsWait(err) {
		return work.Outcome{}, err
	}
	notices, listErr := s.DB.ListNotices(r.Context(), math.MaxInt64, 1)
	if listErr != nil || len(notices) == 0 {
		return work.Outcome{}, err
	}
	return work.Outcome{}, work.NewStop(work.Failed, work.Afresh, notices[0].Code, notices[0].Title+".", "")
}
