package cli

import (
	"fmt"
	"regexp"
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

var likeAMark = regexp.MustCompile(`(?i)^\s*<!?-*\s*(factory\b|\w*:?\s*criteri)`)

// readDraftFile is the reverse of draftFile. It refuses a file in which something that was written would be lost.
func readDraftFile(file string, draft work.Draft) (work.Correction, error) {
	marks := []string{summaryMark, textMark, criterionMark, questionMark, answerMark}
	unedited := draftFile(draft)
	parts, mark := map[string][]string{"": {""}}, ""
	for line := range strings.Lines(strings.ReplaceAll(strings.TrimPrefix(file, "\uFEFF"), "\r\n", "\n")) {
		switch {
		case slices.Contains(marks, strings.TrimSpace(line)):
			mark = strings.TrimSpace(line)
			parts[mark] = append(parts[mark], "")
		case likeAMark.MatchString(line) && !strings.Contains(unedited, strings.TrimSpace(line)):
			return work.Correction{}, fmt.Errorf("the line %s starts no part; write one of %s", strings.TrimSpace(line), strings.Join(marks, ", "))
		default:
			parts[mark][len(parts[mark])-1] += line
		}
	}
	sameWords := func(a, b string) bool { return work.Line(a) == work.Line(b) }
	switch {
	case len(parts[summaryMark]) != 1 || len(parts[textMark]) != 1:
		return work.Correction{}, fmt.Errorf("the file needs each of the lines %s and %s once", summaryMark, textMark)
	case lostItsMark(draft, parts):
		return work.Correction{}, fmt.Errorf("a criterion lacks the line %s above it; put that back, or delete the criterion's text too", criterionMark)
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

// lostItsMark reports whether a drafted criterion has become the end of the part above it.
func lostItsMark(draft work.Draft, parts map[string][]string) bool {
	if len(parts[criterionMark]) >= len(draft.AcceptanceCriteria) {
		return false
	}
	edited := slices.Concat(parts[textMark], parts[criterionMark])
	unedited := append([]string{draft.Markdown}, draft.AcceptanceCriteria...)
	return slices.ContainsFunc(draft.AcceptanceCriteria, func(criterion string) bool {
		endsInIt := func(part string) bool {
			return strings.HasSuffix(strings.TrimSpace(part), "\n"+strings.TrimSpace(criterion))
		}
		return slices.ContainsFunc(edited, endsInIt) && !slices.ContainsFunc(unedited, endsInIt)
	})
}
