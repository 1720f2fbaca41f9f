package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/sim/model"
)

type evidence struct {
	Criterion string `json:"criterion"`
	How       string `json:"how"`
}

// script returns the turns of a run: a look around, the stage's edits, a run of
// the sample's tests if anything was edited, and the reply.
func script(f flags, s *session) []turn {
	t := taskFor(s.Title)
	var plan string
	var edits []edit
	var output object
	switch f.stage {
	case model.Requirements:
		output = requirements(t)
	case model.Implement:
		plan, edits = t.Plan, t.Edits
		output = object{"outcome": "done", "summary": t.Done, "commit_subject": t.Subject, "evidence": t.Criteria}
	case model.Review:
		output = review(t, s.Comments)
	case model.Fix:
		edits, output = fix(t, s.Comments)
	case model.Repair:
		edits, output = repair(t)
	default:
		output = audit()
	}

	turns := []turn{list()}
	for _, path := range []string{"README.md", "greet.sh"} {
		if exists(path) {
			turns = append(turns, read(path))
		}
	}
	for _, e := range edits {
		turns = append(turns, e.turn().saying(plan))
		plan = ""
	}
	if len(edits) > 0 && exists("test.sh") && slices.Contains(f.tools, "Bash") {
		turns = append(turns, shell("sh test.sh"))
	}
	summary, _ := output["summary"].(string)
	return append(turns, reply(output).saying(summary))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func requirements(t task) object {
	var criteria []string
	for _, c := range t.Criteria {
		criteria = append(criteria, c.Criterion)
	}
	return object{
		"summary":             t.Summary,
		"markdown":            t.Draft,
		"acceptance_criteria": criteria,
		"diagrams":            []object{{"name": "flow", "drawio_xml": diagram(t.Flow)}},
		"open_questions":      append([]string{}, t.Questions...),
	}
}

func review(t task, comments []int64) object {
	findings, threads := []object{}, []object{}
	source, _ := os.ReadFile("greet.sh") // without it there is nothing to remark on
	if above, _, found := strings.Cut(string(source), t.Nit.At); found && t.Nit.At != "" {
		line := strings.Count(above, "\n") + 1
		findings = append(findings, object{
			"path": "greet.sh", "line": line, "end_line": line,
			"severity": "nit", "message": t.Nit.Message, "suggestion": "",
		})
	}
	for _, id := range comments {
		threads = append(threads, object{"comment_id": id, "resolved": true, "reply": "The latest commit settles this."})
	}
	return object{"summary": t.Review, "findings": findings, "threads": threads}
}

func fix(t task, comments []int64) ([]edit, object) {
	note := noteFor(t.Title, "Review feedback was received.")
	replies := []object{}
	for _, id := range comments {
		replies = append(replies, object{
			"comment_id": id, "decision": "fixed", "body": "Recorded in `" + note.Path + "`.",
			"proposal": object{"title": "", "body": ""},
		})
	}
	return []edit{note}, object{
		"outcome": "done", "summary": "The feedback is recorded in `" + note.Path + "`.",
		"commit_subject": "Record the review feedback", "replies": replies,
	}
}

func repair(t task) ([]edit, object) {
	if edits := keepBothSides(); len(edits) > 0 {
		return edits, object{
			"outcome": "done", "summary": "The conflict is resolved by keeping both sides.",
			"commit_subject": "Resolve the conflict with the base branch",
		}
	}
	note := noteFor(t.Title, "A check failed.")
	return []edit{note}, object{
		"outcome": "done", "summary": "The failed check is recorded in `" + note.Path + "`.",
		"commit_subject": "Record the failed check",
	}
}

var conflictMarker = regexp.MustCompile(`(?m)^([<>|]{7} .*|={7})\n`)

// keepBothSides returns the edits that remove the markers from conflicted files.
func keepBothSides() []edit {
	var edits []edit
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil // what cannot be read is left as it is
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "\n>>>>>>> ") {
			edits = append(edits, edit{Path: path, After: conflictMarker.ReplaceAllString(string(data), "")})
		}
		return nil
	})
	return edits
}

func audit() object {
	return object{
		"summary": "The scripted audit has one proposal.",
		"markdown": "## Findings\n\nThis report comes from the scripted agent, which does not study the records. " +
			"Claude would look here for repeated failures, rejected drafts and costly runs.\n",
		"proposals": []object{{
			"title": "Explain in the README how to add a test",
			"body":  "A short section on where tests go and how to run them would help every later change to come with one.",
		}},
	}
}
