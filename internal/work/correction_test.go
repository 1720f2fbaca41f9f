package work_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestCorrectingADraft(t *testing.T) {
	t.Parallel()
	draft := work.Draft{
		Summary: "Greet.", Markdown: "## Change\r\n\r\nSay hello.\n", AcceptanceCriteria: []string{"It greets", "It is\npolite"},
		OpenQuestions: []string{"English only?", "With a name?"}, Diagrams: []work.Diagram{{Name: "flow"}},
	}
	for name, same := range map[string]work.Correction{
		"nothing": {},
		"as a browser sends it back": {
			Summary: new("Greet. "), Markdown: new("## Change\n\nSay hello."), AcceptanceCriteria: []string{"It greets", "It is\r\npolite", ""}, Answers: []string{"", " "},
		},
	} {
		if got, err := draft.Corrected(same); got != nil || err != nil {
			t.Errorf("%s gives %+v, %v", name, got, err)
		}
	}
	for name, bad := range map[string]work.Correction{
		"no text":          {Summary: new(""), Markdown: new(" ")},
		"too long":         {Markdown: new(strings.Repeat("あ", 60_000))},
		"too many answers": {Answers: []string{"a", "b", "c"}},
	} {
		_, err := draft.Corrected(bad)
		if refusal, ok := errors.AsType[*work.Refusal](err); !ok || refusal.Code != "invalid" {
			t.Errorf("%s gives %v", name, err)
		}
	}

	got, err := draft.Corrected(work.Correction{AcceptanceCriteria: []string{"", "It waves"}, Answers: []string{"", "Yes,\nalways"}})
	if err != nil {
		t.Fatal(err)
	}
	want := "## Change\n\nSay hello.\n\n## Questions that a maintainer answered\n\n1. With a name?\n   \n   **Answer:** Yes,\n   always"
	if got.Markdown != want || got.Summary != "Greet." || len(got.Diagrams) != 1 ||
		!slices.Equal(got.AcceptanceCriteria, []string{"It waves"}) || !slices.Equal(got.OpenQuestions, []string{"English only?"}) {
		t.Errorf("the corrected draft is %#v", got)
	}
	if draft.CheckCriteriaKept(work.Draft{AcceptanceCriteria: []string{" "}}) == nil {
		t.Error("a draft may lose all its criteria")
	}
	if err := errors.Join(draft.CheckCriteriaKept(*got), work.Draft{}.CheckCriteriaKept(work.Draft{})); err != nil {
		t.Error(err)
	}
	if changes := draft.Changes(*got); !strings.Contains(changes, "-1. It greets\n") || strings.Contains(changes, "-Say hello.") {
		t.Errorf("the changes are\n%s", changes)
	}
}
