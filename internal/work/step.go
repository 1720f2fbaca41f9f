package work

import (
	"fmt"
	"strings"
)

// StepNote is what a pull request's reader is told of one step of its workflow.
type StepNote struct {
	Name    string `json:"name"`
	Command string `json:"command,omitempty"`
	Summary string `json:"summary,omitempty"`
	By      string `json:"by,omitempty"`      // who approved it
	Note    string `json:"note,omitempty"`    // what they said with that
	Failure string `json:"failure,omitempty"` // the workflow went on in spite of it
	SHA     string `json:"sha,omitempty"`     // the pushed commit, if the step saw its very files
	Early   bool   `json:"early,omitempty"`   // it came before any change
}

// Sentence says what the step did. What it found is claimed only of the files that it saw.
func (n StepNote) Sentence(head string) string {
	on := ""
	switch {
	case n.Early:
	case n.SHA == "":
		on = ", on an earlier state of the change"
	case n.SHA != head:
		on = fmt.Sprintf(", on commit %.7s", n.SHA)
	}
	var parts []string
	switch {
	case n.Failure != "":
		parts = append(parts, "⚠️ It did not succeed, and the workflow went on.", Shorten(n.Failure, 500))
	case n.Command != "":
		parts = append(parts, fmt.Sprintf("%s succeeded%s.", Code(Shorten(n.Command, 200)), on))
	case n.By != "":
		parts = append(parts, fmt.Sprintf("Approved by %s%s.", n.By, on))
	}
	if n.Note != "" {
		parts = append(parts, "Their note: "+Sentence(Shorten(n.Note, 1500)))
	}
	return strings.TrimSpace(strings.Join(append(parts, Shorten(n.Summary, 1500)), " "))
}

// Failures has a sentence for each step that did not succeed, and that the workflow went past.
func (d Description) Failures() (sentences []string) {
	for _, step := range d.Steps {
		if step.Failure != "" {
			sentences = append(sentences, fmt.Sprintf("⚠️ The step %s did not succeed, and the workflow went on. %s", step.Name, Shorten(step.Failure, 300)))
		}
	}
	return sentences
}
