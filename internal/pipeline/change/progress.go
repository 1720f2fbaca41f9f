package change

import (
	"encoding/json"
	"fmt"

	"github.com/atelier-works/factory/internal/work"
)

// progress is how far the loop has got with one commit. It is the result of the
// loop's steps, and is stored with the commit so that a later run can go on from it.
type progress[R Reply] struct {
	Task    string     `json:"task"`
	Retries int        `json:"retries"` // the item's, when the commit was made
	Reply   R          `json:"reply"`
	Agent   work.Agent `json:"agent,omitempty"` // that replied
	SHA     string     `json:"sha"`
	Tree    string     `json:"tree"`
	Merge   string     `json:"merge"`          // the commit's second parent, if it has one
	Turn    string     `json:"turn,omitempty"` // the job's
	Lead    *R         `json:"lead,omitempty"` // see Made
	// Steered is the newest steering message that the agent had heard.
	Steered int64 `json:"steered,omitempty"`

	Faulty   bool     `json:"faulty"`              // it failed inspection, and was not stored
	Asks     []string `json:"asks"`                // what a person has to approve
	AskPaths []string `json:"ask_paths,omitempty"` // the files that Asks is about
	Feedback string   `json:"feedback"`            // what the inspection or a person wants mended

	// While a round is unfinished, Verdict is still that of the commit which the round is to mend.
	Verdict *work.Verdict `json:"verdict,omitempty"`
	Ignored work.Names    `json:"ignored,omitzero"` // the agent's files that the commit lacks
	Doubts  []string      `json:"doubts,omitempty"` // the unverified checks, or the proof, for which it goes back
	Told    []string      `json:"told,omitempty"`   // all such doubts so far
	Passed  bool          `json:"passed"`

	// Release 1 stored these two in place of a verdict.
	Checks    []oldCheck `json:"checks,omitempty"`
	Unchecked string     `json:"unchecked,omitempty"`

	bundle, patch []byte // on their way to the database
}

func decodeProgress[R Reply](stored []byte) (p progress[R], err error) {
	if err := json.Unmarshal(stored, &p); err != nil {
		return p, fmt.Errorf("decode the kept work: %w", err)
	}
	return p, nil
}

type oldCheck struct {
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Output  string `json:"output,omitempty"`
}

// verdict is that of a commit that has passed, in whichever release.
func (p progress[R]) verdict() work.Verdict {
	if p.Verdict != nil {
		return *p.Verdict
	}
	verdict := work.Verdict{SHA: p.SHA}
	for _, check := range p.Checks {
		why := "An earlier release of factory ran it, in the agent's own tree, and it failed there and on the base commit."
		if check.Passed {
			why = "An earlier release of factory ran it, and it passed, but in the agent's own tree."
		}
		verdict.Checks = append(verdict.Checks, work.CheckVerdict{
			Command: check.Command, Result: work.CheckUnverified, Obstacle: work.Reason{Code: "earlier_release", Message: why},
		})
	}
	if p.Unchecked != "" {
		verdict.Notes = []work.Reason{{Code: "no_sandbox", Message: p.Unchecked}}
	}
	verdict.Conclude()
	return verdict
}

// nextProgress begins the progress of a new commit, with what carries over from the last.
func (l *loop[R]) nextProgress(last progress[R], reply R) progress[R] {
	now := progress[R]{Agent: last.Agent, Retries: l.job.Item.Retries, Reply: reply, Told: last.Told, Steered: last.Steered, Turn: l.job.Turn}
	if l.job.Adds {
		now.Lead = last.Lead
	}
	return now
}

// handedTo prepares kept work for a job. If another step made it, that step's
// conversation is not continued, and its reply becomes the lead.
func (p progress[R]) handedTo(job Job) progress[R] {
	if p.Turn == job.Turn {
		return p
	}
	p.Task = ""
	if p.Lead == nil && job.Adds && p.Reply.Basics().Summary != "" {
		p.Lead = new(p.Reply)
	}
	return p
}

// basics describes the whole commit. One that only commands have made claims nothing about behaviour.
func (p progress[R]) basics() Basics {
	basics := p.Reply.Basics()
	basics.KeepsBehaviour = basics.KeepsBehaviour || basics.Outcome == ""
	if p.Lead == nil {
		return basics
	}
	lead := (*p.Lead).Basics()
	lead.KeepsBehaviour = lead.KeepsBehaviour && basics.KeepsBehaviour
	return lead
}
