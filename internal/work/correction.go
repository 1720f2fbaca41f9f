package work

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

// maxDraftRunes leaves an approved draft room in a comment on GitHub.
const maxDraftRunes = 60_000

// Correction is what a person changes in a draft before approving it. A field that is absent stays as drafted.
type Correction struct {
	Summary            *string  `json:"summary,omitempty"`
	Markdown           *string  `json:"markdown,omitempty"`
	AcceptanceCriteria []string `json:"acceptance_criteria,omitzero" jsonschema:"All of them, in place of the draft's."`
	Answers            []string `json:"answers,omitempty" jsonschema:"To the open questions, in their order. An empty one leaves its question open."`
}

// Corrected returns the draft as a person corrected it, or nil if that changes nothing.
// An answered question moves into the text, together with its answer.
func (d Draft) Corrected(c Correction) (*Draft, error) {
	if len(c.Answers) > len(d.OpenQuestions) {
		return nil, Refuse("invalid", fmt.Sprintf("draft.answers: the draft has %s, so give no more answers than that",
			Count(len(d.OpenQuestions), "open question", "open questions")))
	}
	drafted := d.tidy()
	next := drafted
	if c.Summary != nil {
		next.Summary = *c.Summary
	}
	if c.Markdown != nil {
		next.Markdown = *c.Markdown
	}
	if c.AcceptanceCriteria != nil {
		next.AcceptanceCriteria = c.AcceptanceCriteria
	}
	next = next.tidy().withAnswers(c.Answers)
	switch length := utf8.RuneCountInString(next.Text()); {
	case next.Text() == drafted.Text():
		return nil, nil
	case next.Summary == "" && next.Markdown == "":
		return nil, Refuse("invalid", "the edited draft has no text; write what should change, or reject the draft")
	case length > max(maxDraftRunes, utf8.RuneCountInString(drafted.Text())):
		return nil, Refuse("invalid", fmt.Sprintf("the edited draft has %d characters, and the limit is %d; shorten it", length, maxDraftRunes))
	}
	return &next, nil
}

// CheckCriteriaKept refuses to approve an edit that leaves none of the draft's criteria, which is mostly an accident.
func (d Draft) CheckCriteriaKept(edited Draft) error {
	if len(d.tidy().AcceptanceCriteria) > 0 && len(edited.tidy().AcceptanceCriteria) == 0 {
		return Refuse("invalid", "the edited draft has no acceptance criteria left; keep or write at least one, or reject the draft")
	}
	return nil
}

// tidy passes each text through tidyText, and drops the criteria that were emptied.
func (d Draft) tidy() Draft {
	criteria := []string{}
	for _, criterion := range d.AcceptanceCriteria {
		if criterion = tidyText(criterion); criterion != "" {
			criteria = append(criteria, criterion)
		}
	}
	d.Summary, d.Markdown, d.AcceptanceCriteria = tidyText(d.Summary), tidyText(d.Markdown), criteria
	return d
}

func (d Draft) withAnswers(answers []string) Draft {
	open, settled := []string{}, []string{}
	for i, question := range d.OpenQuestions {
		if i < len(answers) && tidyText(answers[i]) != "" {
			settled = append(settled, tidyText(question)+"\n\n**Answer:** "+tidyText(answers[i]))
		} else {
			open = append(open, question)
		}
	}
	d.Markdown = strings.TrimSpace(d.Markdown + "\n" + numbered("Questions that a maintainer answered", settled))
	d.OpenQuestions = open
	return d
}

// Changes is how another version of the draft differs from this one, as a diff.
func (d Draft) Changes(edited Draft) string {
	return udiff.Unified("as drafted", "as edited", d.tidy().Text(), edited.Text())
}
