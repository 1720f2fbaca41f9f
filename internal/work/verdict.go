package work

import "slices"

// Judgement is what can be said of a check, or of all of a commit's.
type Judgement string

// The judgements.
const (
	CheckPassed     Judgement = "passed"
	CheckFailed     Judgement = "failed"
	CheckUnverified Judgement = "unverified"
)

// Names is the start of a list that may be long.
type Names struct {
	First []string `json:"first,omitempty"`
	Count int      `json:"count"`
}

// NamesOf keeps the first twenty names.
func NamesOf(all []string) Names {
	return Names{First: slices.Clone(all[:min(len(all), 20)]), Count: len(all)}
}

// More counts the names that First lacks.
func (n Names) More() int { return n.Count - len(n.First) }

// Failure is how a command failed.
type Failure struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	TimedOut bool   `json:"timed_out"`
	Tests    Names  `json:"tests" jsonschema:"The failing tests, if the command names them."`
	Output   string `json:"output" jsonschema:"The part of the output that matters, without colour codes."`
	Unbuilt  bool   `json:"unbuilt,omitempty" jsonschema:"What tests lists is code that could not be compiled or loaded."`

	Exceeded *Excess `json:"exceeded,omitempty" jsonschema:"The limit at which the command was stopped, if it was."`

	RefusedHosts     []string `json:"refused_hosts,omitempty"`
	UnreachableHosts []string `json:"unreachable_hosts,omitempty"`
}

// CheckVerdict is what one check says about a commit.
type CheckVerdict struct {
	Command string    `json:"command"`
	Result  Judgement `json:"result" jsonschema:"passed, failed or unverified."`
	Failure *Failure  `json:"failure,omitempty" jsonschema:"Set unless the command succeeded. It leaves out the old failures."`

	OldFailures Names  `json:"old_failures,omitzero" jsonschema:"Tests that fail on the base too."`
	Gone        Names  `json:"gone,omitzero" jsonschema:"Tests that ran on the base, and no longer do."`
	Difference  string `json:"difference,omitempty" jsonschema:"How the output differs from the base's, where both fail: all of it, or the messages of the reworded tests."`
	Reworded    Names  `json:"reworded,omitzero" jsonschema:"Old failures that now fail with another message."`
	CutShort    bool   `json:"cut_short,omitempty" jsonschema:"Old failures may have kept later steps of the command from running."`
	Obstacle    Reason `json:"obstacle,omitzero" jsonschema:"Why it is unverified, and the remedy."`
}

// Verdict is what the checks say about one commit.
type Verdict struct {
	SHA  string `json:"sha"`
	Base string `json:"base" jsonschema:"The commit that it is compared with."`
	// Result is empty if the repository has no checks.
	Result Judgement      `json:"result" jsonschema:"passed, failed or unverified. Empty if there are no checks."`
	Setup  *Failure       `json:"setup,omitempty" jsonschema:"Set if setup failed, so that no check could count."`
	Checks []CheckVerdict `json:"checks,omitempty"`
	Proof  Proof          `json:"proof,omitzero"`
	Image  Image          `json:"image,omitzero" jsonschema:"The container image in which the checks ran, if any."`

	Rewritten Names    `json:"rewritten,omitzero" jsonschema:"Files that a check rewrote, and that joined the commit."`
	Weakened  Names    `json:"weakened,omitzero" jsonschema:"Where the change deletes or skips a test, or silences a linter."`
	LeftOut   []Reason `json:"left_out,omitempty" jsonschema:"Submodules and LFS files that the tree lacked."`
	Notes     []Reason `json:"notes,omitempty" jsonschema:"Test reports that could not be read, and rewrites that were refused."`
}

// Conclude sets Result from the checks: the worst of them.
func (v *Verdict) Conclude() {
	has := func(result Judgement) bool {
		return slices.ContainsFunc(v.Checks, func(check CheckVerdict) bool { return check.Result == result })
	}
	switch {
	case v.Setup != nil || has(CheckFailed):
		v.Result = CheckFailed
	case has(CheckUnverified):
		v.Result = CheckUnverified
	case len(v.Checks) > 0:
		v.Result = CheckPassed
	}
}

// ProofResult says whether a change's tests were seen to fail without it.
type ProofResult string

// The results of a proof.
const (
	Proven       ProofResult = "proven"
	NotProven    ProofResult = "not_proven"
	NoTests      ProofResult = "no_tests"
	NotAttempted ProofResult = "not_attempted"
)

// Proof is what came of running a change's tests without the change.
type Proof struct {
	Result   ProofResult `json:"result" jsonschema:"proven, not_proven, no_tests or not_attempted."`
	Files    Names       `json:"files,omitzero" jsonschema:"The test files that were laid on the base."`
	Failures []Failure   `json:"failures,omitempty" jsonschema:"What went red."`
	Why      string      `json:"why,omitempty" jsonschema:"Why it was not attempted."`
}
