package console

import (
	"testing"

	"github.com/atelier-works/factory/internal/view"
)

func TestStepsAreInAPersonsWords(t *testing.T) {
	t.Parallel()
	for step, want := range map[view.TimedStep]string{
		{Name: "order"}: "", {Name: "again-2-kept-work"}: "", {Name: "still-open-3"}: "", {Name: "ask-proposal-1a"}: "",
		{Name: "again-1-edit-2"}: "Edit the code", {Name: "resolve-PRRT_kw"}: "Resolve a thread",
		{Name: "branch", Failed: true}: "Branch", {Name: "threat-model"}: "Threat model",
	} {
		if got := stepName(step); got != want {
			t.Errorf("%s reads %q, want %q", step.Name, got, want)
		}
	}
}

func TestARemedyNamesNoCommandThatThePageHasAControlFor(t *testing.T) {
	t.Parallel()
	for remedy, want := range map[string]string{
		"Rebase it, then run `factory retry 3`.":                                  "Rebase it, then retry.",
		"Run `factory retry 3 --note TEXT` and say how.":                          "Retry with a note and say how.",
		"The work is kept: `factory diff 3` shows it. `factory retry 3` goes on.": "The work is kept: the Changes tab shows it. Retrying goes on.",
		"See `factory show 3`, then `factory retry 3` to go on.":                  "See the timeline, then retry to go on.",
		"Run `factory doctor`.":                                                   "Run `factory doctor`.",
	} {
		if got := onPage(remedy); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
