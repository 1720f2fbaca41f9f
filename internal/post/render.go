package post

import (
	"fmt"
	"html"
	"strings"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// Requirements renders an approved draft for its issue.
func Requirements(draft work.Draft, by work.Agent, approver, note string) string {
	return requirements(draft, "Drafted by "+by.Title()+" and approved by "+work.Line(approver), note)
}

// EditedRequirements is Requirements for a draft that its approver changed.
func EditedRequirements(draft work.Draft, by work.Agent, approver, note string) string {
	return requirements(draft, "Drafted by "+by.Title()+", then edited and approved by "+work.Line(approver), note)
}

func requirements(draft work.Draft, credit, note string) string {
	blocks := []string{"# Approved requirements", markdown.Defuse(draft.Text())}
	if note != "" {
		blocks = append(blocks, "## Note from the approver", markdown.Defuse(note))
	}
	blocks = append(blocks, markdown.Defuse("_"+credit+"._"))
	return Blocks(append(blocks, diagrams(draft))...)
}

// DraftKind is the kind of the post that shows an attempt's draft.
func DraftKind(attempt int) string { return fmt.Sprintf("issue-draft-%d", attempt) }

const howToAnswer = "Answer `/factory approve`, with a note after it if you like, or `/factory reject` and the reason."

// Draft renders a draft that is to be decided on its issue.
func Draft(draft work.Draft, by work.Agent, baseline *work.Verdict) string {
	if !draft.IsChange() {
		return Blocks("# Draft", by.Title()+" drafted this. "+howToAnswer, markdown.Defuse(draft.Text()), diagrams(draft))
	}
	return Blocks("# Draft requirements",
		by.Title()+" drafted these. "+howToAnswer,
		Caveats(work.BeforeAnyChange, baseline), markdown.Defuse(draft.Text()), diagrams(draft))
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
