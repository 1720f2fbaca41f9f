package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/work"
)

func TestADraftsFileLosesNothing(t *testing.T) {
	t.Parallel()
	draft := work.Draft{
		Summary: "Greet.", Markdown: "## Acceptance criteria\n\n1. Not these\n\n<!-- a comment -->",
		AcceptanceCriteria: []string{"> 3 greetings", "# two\n\nlines"}, OpenQuestions: []string{"English?", "A name?"},
	}
	file := draftFile(draft)
	corrected := func(file string) *work.Draft {
		t.Helper()
		correction, err := readDraftFile(file, draft)
		if err != nil {
			t.Fatal(err)
		}
		edited, err := draft.Corrected(correction)
		if err != nil {
			t.Fatal(err)
		}
		return edited
	}
	if edited := corrected("\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n")); edited != nil {
		t.Errorf("saving alone gives %+v", edited)
	}
	edited := corrected(strings.Replace(file, "> 3 greetings", "It waves\n"+criterionMark+"\nIt bows", 1) + "Yes")
	if !slices.Equal(edited.AcceptanceCriteria, []string{"It waves", "It bows", "# two\n\nlines"}) ||
		!slices.Equal(edited.OpenQuestions, []string{"English?"}) || !strings.HasSuffix(edited.Markdown, "**Answer:** Yes") {
		t.Errorf("the edited draft is %+v", edited)
	}
	if edited := corrected(strings.Replace(file, criterionMark+"\n> 3 greetings", "", 1)); len(edited.AcceptanceCriteria) != 1 {
		t.Errorf("deleting a criterion gives %+v", edited)
	}
	for name, bad := range map[string]string{
		"text at the top":         "Also wave.\n" + file,
		"no criterion's mark":     strings.ReplaceAll(file, criterionMark, ""),
		"the first one lost":      strings.Replace(file, criterionMark, "", 1),
		"the second one lost":     strings.Replace(file, criterionMark+"\n# two", "# two", 1),
		"a misspelt mark":         file + "<!-- factory: criterium -->\nIt bows",
		"a lost mark":             strings.Replace(file, textMark, "", 1),
		"an answer in a question": strings.Replace(file, "English?", "English? No.", 1),
	} {
		if _, err := readDraftFile(bad, draft); err == nil {
			t.Errorf("%s is taken", name)
		}
	}
}
