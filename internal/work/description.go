package work

import (
	"slices"
	"strings"
)

// Description is factory's own part of a pull request's description.
type Description struct {
	Issue    int        `json:"issue"` // 0 if an earlier release opened it, whose text stays above this
	Title    string     `json:"title"` // as factory last set it
	Summary  string     `json:"summary"`
	Criteria []Evidence `json:"criteria"`
	Amended  bool       `json:"amended"` // the criteria are no longer the approved draft's
	Pushes   int        `json:"pushes"`  // of commits by factory
	Proofs   []ProofOf  `json:"proofs"`
	Verdict  Verdict    `json:"verdict"` // of factory's newest commit

	Agents []Agent `json:"agents,omitempty"` // that wrote its commits

	Workflow string     `json:"workflow,omitempty"`
	Steps    []StepNote `json:"steps,omitempty"` // apart from the built-in ones
}

// ProofOf is the proof of one commit.
type ProofOf struct {
	Proof
	SHA string `json:"sha"`
}

// CriteriaTexts lists the criteria without their evidence.
func (d Description) CriteriaTexts() (criteria []string) {
	for _, entry := range d.Criteria {
		criteria = append(criteria, entry.Criterion)
	}
	return criteria
}

// SetCriteria replaces the criteria. Each takes its evidence from the given list, or else keeps what it had.
func (d *Description) SetCriteria(criteria []string, evidence []Evidence) {
	before := d.Criteria
	d.Amended = d.Amended || len(before) > 0 && !slices.EqualFunc(d.CriteriaTexts(), criteria, sameWords)
	// An entry that matches no criterion is taken for a rewording of the one in its place.
	reworded := func(i int) bool {
		matches := func(criterion string) bool { return sameWords(criterion, evidence[i].Criterion) }
		return len(evidence) == len(criteria) && !slices.ContainsFunc(criteria, matches)
	}
	d.Criteria = make([]Evidence, len(criteria))
	for i, criterion := range criteria {
		d.Criteria[i].Criterion = criterion
		same := func(entry Evidence) bool { return sameWords(entry.Criterion, criterion) }
		if at := slices.IndexFunc(evidence, same); at >= 0 {
			d.Criteria[i].How = evidence[at].How
		} else if reworded(i) {
			d.Criteria[i].How = evidence[i].How
		} else if at := slices.IndexFunc(before, same); at >= 0 {
			d.Criteria[i].How = before[at].How
		}
	}
}

// RecordVerdict stores the verdict on the newest commit. An earlier commit's proof is kept if it was attempted.
func (d *Description) RecordVerdict(verdict Verdict) {
	if verdict.SHA != d.Verdict.SHA {
		d.Pushes++
	}
	d.Verdict = verdict
	d.Proofs = slices.DeleteFunc(d.Proofs, func(p ProofOf) bool { return p.SHA == verdict.SHA || p.Result != Proven && p.Result != NotProven })
	if verdict.Proof.Result != "" {
		d.Proofs = append(d.Proofs, ProofOf{Proof: verdict.Proof, SHA: verdict.SHA})
	}
}

// Credit adds to the agents that wrote it.
func (d *Description) Credit(agents []Agent) {
	d.Agents = slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.Agents, agents))))
}

// sameWords overlooks case, spacing, a list's number and a full stop.
func sameWords(a, b string) bool {
	plain := func(text string) string {
		text = strings.TrimSuffix(strings.ToLower(Line(text)), ".")
		if number, rest, found := strings.Cut(text, ". "); found && strings.Trim(number, "0123456789") == "" {
			return rest
		}
		return text
	}
	return plain(a) == plain(b)
}
