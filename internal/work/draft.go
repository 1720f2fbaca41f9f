package work

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Draft is the requirements for an issue. Its tags are the schema that the agent answers in.
type Draft struct {
	Summary            string    `json:"summary" jsonschema:"One or two plain sentences: what will change and for whom, or why nothing should."`
	Markdown           string    `json:"markdown" jsonschema:"The requirements: problem, change, assumptions, out of scope. Repeats no other field."`
	AcceptanceCriteria []string  `json:"acceptance_criteria" jsonschema:"Observable outcomes, each one checkable by a test or a command."`
	Diagrams           []Diagram `json:"diagrams" jsonschema:"Usually empty. Only where a picture explains what prose cannot."`
	OpenQuestions      []string  `json:"open_questions" jsonschema:"Decisions that only a person can make, each with the answer that you assumed."`

	Outcome DraftOutcome `json:"outcome,omitempty" jsonschema:"What the issue needs. Without it, a change."`
	Parts   []Part       `json:"parts,omitempty" jsonschema:"Only for a split: the issues to file."`
}

// Diagram is a draw.io drawing.
type Diagram struct {
	Name      string `json:"name" jsonschema:"A short caption."`
	DrawioXML string `json:"drawio_xml" jsonschema:"An uncompressed mxGraphModel element."`
}

// Text is the draft as one Markdown document, without the diagrams.
func (d Draft) Text() string {
	text := strings.TrimSpace(strings.TrimSpace(d.Summary)+"\n\n"+strings.TrimSpace(d.Markdown)) + "\n"
	return d.framed(text + numbered("Acceptance criteria", d.AcceptanceCriteria) + numbered("Open questions", d.OpenQuestions))
}

// numbered is a section that holds a list, or nothing if the list is empty.
func numbered(heading string, entries []string) string {
	var text strings.Builder
	if len(entries) > 0 {
		fmt.Fprintf(&text, "\n## %s\n\n", heading)
	}
	for i, entry := range entries {
		fmt.Fprintf(&text, "%d. %s\n", i+1, strings.ReplaceAll(strings.TrimSpace(entry), "\n", "\n   "))
	}
	return text.String()
}

// DraftKey is the key of the request to approve an attempt's draft.
func DraftKey(attempt int) string { return fmt.Sprintf("requirements-%d", attempt) }

// Request asks a person to approve the draft.
func (d Draft) Request(attempt int) (Request, error) {
	summary := d.framedSummary(Shorten(strings.TrimSpace(d.Summary), 700))
	if len(d.OpenQuestions) > 0 {
		summary += "\n\nOpen questions:\n- " + strings.Join(d.OpenQuestions, "\n- ")
	}
	payload, err := json.Marshal(d)
	return Request{Kind: RequirementsRequest, Key: DraftKey(attempt), Summary: summary, Body: d.Text(), Payload: payload}, err
}
