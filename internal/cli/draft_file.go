package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// The lines that start a part of a draft's file. They are comments, so the file reads well as Markdown.
const (
	summaryMark   = "<!-- factory: summary -->"
	textMark      = "<!-- factory: requirements -->"
	criterionMark = "<!-- factory: criterion -->"
	questionMark  = "<!-- factory: open question -->"
	answerMark    = "<!-- factory: your answer, if you have one -->"
)

const draftFileHelp = `<!-- What you save is approved. Empty the file to approve nothing.
     Keep the lines that start with "factory:". To add a criterion, copy the line above one. -->
`

// draftFile lays a draft out for an editor.
func draftFile(draft work.Draft) string {
	var file strings.Builder
	file.WriteString(draftFileHelp)
	part := func(mark, text string) { fmt.Fprintf(&file, "\n%s\n%s\n", mark, strings.TrimSpace(text)) }
	part(summaryMark, draft.Summary)
	part(textMark, draft.Markdown)
	for _, criterion := range draft.AcceptanceCriteria {
		part(criterionMark, criterion)
	}
	if len(draft.AcceptanceCriteria) == 0 {
		part(criterionMark, "")
	}
	for _, question := range draft.OpenQuestions {
		part(questionMark, question)
		part(answerMark, "")
	}
	return file.String()
}

// readDraftFile is the reverse of draftFile. It refuses a file in which something that was written would be lost.
func readDraftFile(file string, draft work.Draft) (work.Correction, error) {
	marks := []string{summaryMark, textMark, criterionMark, questionMark, answerMark}
	parts, mark := map[string][]string{"": {""}}, ""
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(file, "\uFEFF"), "\r\n", "\n")) {
		if slices.Contains(marks, strings.TrimSpace(line)) {
			mark = strings.TrimSpace(line)
			parts[mark] = append(parts[mark], "")
		} else {
			parts[mark][len(parts[mark])-1] += line
		}
	}
	sameWords := func(a, b string) bool { return work.Line(a) == work.Line(b) }
	switch {
	case len(parts[summaryMark]) != 1 || len(parts[textMark]) != 1:
		return work.Correction{}, fmt.Errorf("the file needs each of the lines %s and %s once", summaryMark, textMark)
	case !sameWords(parts[""][0], draftFileHelp) && !sameWords(parts[""][0], ""):
		return work.Correction{}, fmt.Errorf("the text above %s belongs to no part; move it below", summaryMark)
	case !slices.EqualFunc(parts[questionMark], draft.OpenQuestions, sameWords) || len(parts[answerMark]) != len(draft.OpenQuestions):
		return work.Correction{}, fmt.Errorf("an open question was changed; leave each as it is, and write below %s", answerMark)
	}
	return work.Correction{
		Summary: &parts[summaryMark][0], Markdown: &parts[textMark][0],
		AcceptanceCriteria: append([]string{}, parts[criterionMark]...), Answers: parts[answerMark],
	}, nil
}
