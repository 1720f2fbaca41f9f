package work

import (
	"fmt"
	"slices"
	"strings"
)

// The sentences that every surface says of a verdict. They are Markdown.

// BeforeAnyChange introduces the caveats of the verdict on an item's base.
const BeforeAnyChange = "On the base commit, before any change:"

// Code makes text a code span on one line, whatever it holds.
func Code(text string) string {
	text = Shorten(Line(text), 200)
	ticks := "`"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// String lists the first five names, and counts the rest.
func (n Names) String() string {
	var shown []string
	for _, name := range n.First[:min(len(n.First), 5)] {
		shown = append(shown, Code(name))
	}
	if more := n.Count - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}

// Text is the cause followed by the remedy.
func (r Reason) Text() string { return strings.TrimSpace(r.Message + " " + r.Next) }

// Ending says how the command ended, and which hosts it could not reach.
func (f Failure) Ending() string {
	ending := fmt.Sprintf("exit status %d", f.ExitCode)
	if f.TimedOut {
		ending = "stopped at implement.check_timeout"
	}
	if f.Exceeded != nil {
		ending = f.Exceeded.Ending()
	}
	if len(f.RefusedHosts) > 0 {
		ending += "; the sandbox refused " + strings.Join(f.RefusedHosts, ", ")
	}
	if len(f.UnreachableHosts) > 0 {
		ending += "; no answer from " + strings.Join(f.UnreachableHosts, ", ")
	}
	return ending
}

// Sentence names the command and the failing tests.
func (f Failure) Sentence() string {
	if f.Unbuilt && f.Exceeded == nil {
		return fmt.Sprintf("%s cannot build or load %s.", Code(f.Command), f.Tests)
	}
	if f.Tests.Count > 0 && f.Exceeded == nil {
		return fmt.Sprintf("%s fails %s: %s.", Code(f.Command), Count(f.Tests.Count, "test", "tests"), f.Tests)
	}
	return fmt.Sprintf("%s failed (%s).", Code(f.Command), f.Ending())
}

// Sentence says how the check stands.
func (c CheckVerdict) Sentence() string {
	sentence := c.resultSentence()
	switch {
	case c.Reworded.Count > 0:
		sentence += fmt.Sprintf(" With the change, %s differently: %s.", Count(c.Reworded.Count, "of them fails", "of them fail"), c.Reworded)
	case c.Difference != "":
		sentence += " It fails differently with the change, which may have broken something."
	}
	if c.CutShort {
		sentence += " Anything that the command would run after its failing tests was not run, or not judged."
		if strings.Contains(c.Command, "&&") {
			sentence += " Give each side of `&&` a check of its own."
		}
	}
	return sentence
}

func (c CheckVerdict) resultSentence() string {
	switch {
	case c.Result == CheckUnverified:
		return fmt.Sprintf("%s is unverified. %s", Code(c.Command), c.Obstacle.Text())
	case c.Result == CheckFailed && c.Gone.Count > 0 && !c.Failure.Unbuilt:
		return fmt.Sprintf("%s It no longer runs %s.", c.Failure.Sentence(), c.Gone)
	case c.Result == CheckFailed:
		return c.Failure.Sentence()
	case c.OldFailures.Count > 0:
		return fmt.Sprintf("%s passed, apart from %s on the base commit too: %s.", Code(c.Command),
			Count(c.OldFailures.Count, "test that fails", "tests that fail"), c.OldFailures)
	}
	return Code(c.Command) + " passed."
}

// DifferenceStart is the first lines of each side of Difference, as plain text.
func (c CheckVerdict) DifferenceStart() string {
	const eachSide = 6
	var lines []string
	shown := map[string]int{}
	for line := range strings.SplitSeq(c.Difference, "\n") {
		side := line[:min(len(line), 2)]
		if side != "- " && side != "+ " { // the name of a test
			if side = ""; len(lines) >= eachSide {
				return strings.Join(append(lines, "…"), "\n")
			}
		}
		if shown[side]++; shown[side] <= eachSide {
			lines = append(lines, Shorten(line, 200))
		} else if shown[side] == eachSide+1 {
			lines = append(lines, side+"…")
		}
	}
	return strings.Join(lines, "\n")
}

// Caveats lists all that keeps the verdict from being a plain pass.
func (v Verdict) Caveats() (caveats []string) {
	if v.Setup != nil {
		caveats = append(caveats, "The setup command "+v.Setup.Sentence())
	}
	for _, check := range v.Checks {
		if check.Result != CheckPassed || check.OldFailures.Count > 0 {
			caveats = append(caveats, check.Sentence())
		}
	}
	return append(caveats, v.Remarks()...)
}

// Remarks are the caveats that are not about one command.
func (v Verdict) Remarks() (remarks []string) {
	if v.Weakened.Count > 0 {
		remarks = append(remarks, fmt.Sprintf("The change asks less of the code: %s.", v.Weakened))
	}
	for _, reason := range slices.Concat(v.LeftOut, v.Notes) {
		remarks = append(remarks, reason.Text())
	}
	return remarks
}

// Sentence says what the proof showed. It is empty if none was considered.
func (p Proof) Sentence() string {
	switch p.Result {
	case Proven:
		var red []string
		for _, failure := range p.Failures {
			red = append(red, failure.Sentence())
		}
		lead := "The tests are proven."
		if p.onlyUnbuilt() {
			lead = "The tests are proven only in that they fail to build: none was seen to run and fail."
		}
		return fmt.Sprintf("%s With %s and without the rest of the change, %s", lead, p.Files, strings.Join(red, " "))
	case NotProven:
		return fmt.Sprintf("The tests are not proven. The checks also pass with %s and without the rest of the change.", p.Files)
	case NoTests:
		return "There are no tests to prove: the change adds or edits no test file."
	case NotAttempted:
		return "Proof was not attempted. " + p.Why
	}
	return ""
}

func (p Proof) onlyUnbuilt() bool {
	return slices.ContainsFunc(p.Failures, func(f Failure) bool { return f.Unbuilt }) &&
		!slices.ContainsFunc(p.Failures, func(f Failure) bool { return !f.Unbuilt && f.Tests.Count > 0 })
}
