package post

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Requirements renders an approved draft for its issue.
func Requirements(draft work.Draft, approver, note string) string {
	blocks := []string{"# Approved requirements", markdown.Defuse(draft.Text())}
	if note != "" {
		blocks = append(blocks, "## Note from the approver", markdown.Defuse(note))
	}
	blocks = append(blocks, markdown.Defuse("_Drafted by Claude and approved by "+work.Line(approver)+"._"))
	return Blocks(append(blocks, diagrams(draft))...)
}

// DraftKind is the kind of the post that shows an attempt's draft.
func DraftKind(attempt int) string { return fmt.Sprintf("issue-draft-%d", attempt) }

// Draft renders a draft that is to be decided on its issue.
func Draft(draft work.Draft) string {
	return Blocks("# Draft requirements",
		"Claude drafted these. Answer `/factory approve`, with a note after it if you like, or `/factory reject` and the reason.",
		markdown.Defuse(draft.Text()), diagrams(draft))
}

// diagrams go last in a post, so that they are what is cut from one that is too long.
func diagrams(draft work.Draft) string {
	var blocks []string
	for _, diagram := range draft.Diagrams {
		blocks = append(blocks, Details("Diagram: "+diagram.Name+" (open it in draw.io)", markdown.Code(diagram.DrawioXML, "xml")))
	}
	return Blocks(blocks...)
}

// Details folds safe Markdown away under a caption, which is plain text.
func Details(caption, content string) string {
	caption = html.EscapeString(markdown.DefuseLine(work.Shorten(caption, 200)))
	return Blocks("<details><summary>"+caption+"</summary>", content, "</details>")
}

// Blocks joins pieces of Markdown, leaving out the empty ones.
func Blocks(blocks ...string) string {
	var kept []string
	for _, block := range blocks {
		if block = strings.Trim(block, "\n"); strings.TrimSpace(block) != "" {
			kept = append(kept, block)
		}
	}
	return strings.Join(kept, "\n\n")
}

// Change is what a pull request's description is made from.
type Change struct {
	Issue    int
	Template string // the repository's, without its comments
	Summary  string
	Criteria []string
	Evidence []work.Evidence
	Checks   []work.Check
	// Unchecked says why the configured checks were not run, if they were not.
	Unchecked string
}

// PullRequest renders a pull request's description.
func PullRequest(change Change) string {
	return Blocks(
		// First, so that it survives in a description that is cut.
		fmt.Sprintf("Closes #%d.", change.Issue),
		markdown.Defuse(withinTemplate(change.Template, work.Shorten(change.Summary, 30000))),
		markdown.Defuse(criteria(change.Criteria, change.Evidence)),
		"## Checks", Checks(change.Checks, change.Unchecked),
	)
}

var heading = regexp.MustCompile(`(?m)^#{1,6} .+$`)

// withinTemplate returns a summary that follows the template. Claude is asked
// to fill it in; a summary that does not goes under its first heading.
func withinTemplate(template, summary string) string {
	first := heading.FindStringIndex(template)
	if first == nil || strings.Contains(summary, strings.TrimSpace(template[first[0]:first[1]])) {
		return summary
	}
	return Blocks(template[:first[1]], summary, template[first[1]:])
}

// criteria lists every approved criterion, so that one without evidence stands out.
// None is ticked, since the evidence may say that it could not be verified.
func criteria(approved []string, evidence []work.Evidence) string {
	how := matchEvidence(approved, evidence)
	var list strings.Builder
	for i, criterion := range approved {
		fmt.Fprintf(&list, "- %s\n  - %s\n", work.Line(criterion), cmp.Or(work.Line(how[i]), "**No evidence was given.**"))
	}
	if list.Len() == 0 {
		return ""
	}
	return "## Acceptance criteria\n\n" + list.String()
}

// matchEvidence pairs by wording, and by position what was reworded if the counts agree.
func matchEvidence(approved []string, evidence []work.Evidence) []string {
	plain := func(text string) string { return strings.Trim(strings.ToLower(work.Line(text)), "0123456789. ") }
	how, used := make([]string, len(approved)), make([]bool, len(evidence))
	for i, criterion := range approved {
		for j, entry := range evidence {
			if !used[j] && plain(entry.Criterion) == plain(criterion) {
				how[i], used[j] = entry.How, true
				break
			}
		}
	}
	for i := range approved {
		if len(evidence) == len(approved) && how[i] == "" && !used[i] {
			how[i] = evidence[i].How
		}
	}
	return how
}

// Checks renders which checks ran and how they ended, or why none did.
func Checks(checks []work.Check, unchecked string) string {
	if unchecked != "" {
		return "**The checks were not run.** " + markdown.Defuse(unchecked)
	}
	if len(checks) == 0 {
		return "None is configured, so factory ran none. List commands under `checks` in `.factory.yaml` to have them run."
	}
	var lines []string
	for _, check := range checks {
		if check.Passed {
			lines = append(lines, "- ✅ "+codeSpan(check.Command)+" passed")
		} else {
			lines = append(lines, "- ⚠️ "+codeSpan(check.Command)+" **fails**, as it does on the base commit")
		}
	}
	return markdown.Defuse(strings.Join(lines, "\n"))
}

func codeSpan(text string) string {
	text = work.Shorten(work.Line(text), 200)
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}
