package prompt

import (
	"strings"

	"github.com/atelier-works/factory/internal/work"
)

// Audit is the input of an audit.
type Audit struct {
	Since        string `json:"since"`
	Until        string `json:"until"`
	Language     string `json:"language"`
	Repo         Text   `json:"repo"`        // where proposals are filed, if anywhere
	MaxRecords   int    `json:"max_records"` // in one section
	MaxProposals int    `json:"max_proposals"`

	Settings   Records `json:"settings"`
	Costs      Records `json:"costs"`
	Outcomes   Records `json:"outcomes"`
	Pulls      Records `json:"pulls"`
	Rejections Records `json:"rejections"`
	Stops      Records `json:"stops"`
	Commands   Records `json:"commands"`
	Skipped    Records `json:"skipped"`
	Jobs       Records `json:"jobs"`
	Earlier    Records `json:"earlier"`
}

// Render writes the prompt.
func (in Audit) Render() (string, error) { return render("audit.md", in) }

// Records are short untrusted texts that share a fence.
type Records []Text

// Lines cleans each record by itself, so that none can hide another, and gives it one line.
func (records Records) Lines() string {
	lines := make([]string, len(records))
	for i, record := range records {
		lines[i] = "- " + work.Shorten(work.Line(Clean(string(record))), 700)
	}
	return strings.Join(lines, "\n")
}
