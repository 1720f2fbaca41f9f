package workflow

import (
	"fmt"
	"testing"
)

func courseOf(steps ...Step) *Course { return &Course{Plan: Plan{Steps: steps}} }

func expectTurn(t *testing.T, c *Course, action Action, names string) {
	t.Helper()
	turn := c.Next()
	var got []string
	for _, step := range turn.Steps {
		got = append(got, step.Name)
	}
	if turn.Action != action || fmt.Sprint(got) != "["+names+"]" {
		t.Fatalf("the turn is action %d of %v, want %d of [%s]", turn.Action, got, action, names)
	}
}

var (
	implement = Step{Name: "implement", Kind: Implement}
	publish   = Step{Name: "publish", Kind: Publish}
	failed    = Result{Failure: "It failed."}
)

func on(tree string) Result { return Result{State: Done, Work: Work{SHA: tree, Tree: tree}} }

func changing(tree string) Result {
	result := on(tree)
	result.Changed = true
	return result
}

func TestAFailureUsesItsTriesThenItsWayOn(t *testing.T) {
	for _, c := range []struct {
		kind    Kind
		options Options
		want    string // the state after each failure
	}{
		{Run, Options{}, "stop stop"},
		{Run, Options{Retry: 2}, "again again stop again"},
		{Run, Options{Retry: 1, OnFailure: Continue}, "again failed"},
		{Run, Options{Retry: 1, OnFailure: Mend}, "again mending again mending again stop again mending"},
		{Ask, Options{OnFailure: Mend}, "again again stop"},
		{Approve, Options{Retry: 3}, "stop"},
	} {
		step := Step{Name: "step", Kind: c.kind, Options: c.options}
		course, got := courseOf(step), ""
		for len(got) < len(c.want) {
			switch goesOn, state := course.Fail(step, failed, 2), course.Results["step"].State; {
			case !goesOn:
				got += " stop"
			case state == Pending:
				got += " again"
			default:
				got += " " + string(state)
			}
		}
		if got[1:] != c.want {
			t.Errorf("%s with %+v: got %s, want %s", c.kind, c.options, got, c.want)
		}
	}
}

func TestParallelStepsAreMendedBeforeAnyoneIsAsked(t *testing.T) {
	lint, e2e := Step{Name: "lint", Kind: Run, Trial: true}, Step{Name: "e2e", Kind: Run, Trial: true, Options: Options{OnFailure: Mend}}
	threats := Step{Name: "threats", Kind: Ask, Approve: true}
	c := courseOf(implement, Step{Kind: Parallel, Steps: []Step{threats, lint, e2e}}, publish)
	c.Record(implement, changing("a"))
	expectTurn(t, c, Perform, "threats lint e2e")
	c.Record(threats, Result{State: Written})
	c.Record(lint, on("a"))
	c.Fail(e2e, failed, 5)
	expectTurn(t, c, Repair, "e2e")

	c.Reopen(e2e)
	c.Outdate(Work{Tree: "b"})
	expectTurn(t, c, Perform, "lint e2e")
	c.Record(lint, on("b"))
	c.Record(e2e, on("b"))
	expectTurn(t, c, HandOver, "threats")
}

func TestOnlyTheLastWordOnTheFilesIsHadAgain(t *testing.T) {
	early, edit, late := Step{Name: "early", Kind: Approve}, Step{Name: "edit", Kind: Edit}, Step{Name: "late", Kind: Approve}
	c := courseOf(implement, early, edit, late, publish)
	c.Record(implement, changing("a"))
	c.Record(early, on("a"))
	c.Record(edit, changing("b"))
	c.Record(late, on("b"))
	c.Outdate(Work{SHA: "another commit of the same files", Tree: "b"})
	expectTurn(t, c, Perform, "publish")
	c.Outdate(Work{Tree: "c"})
	expectTurn(t, c, Perform, "late")

	c.ForgetChanges()
	expectTurn(t, c, Perform, "implement")
	if c.HasChanged() || c.Results["late"].Turns != 1 {
		t.Errorf("a lost change leaves %+v; its requests' keys must not be used again", c.Results)
	}
}

func TestANoteIsActedOnBeforeTheStoppedStepIsTriedAgain(t *testing.T) {
	gate := Step{Name: "gate", Kind: Approve}
	c := courseOf(gate)
	c.MendFirst(true)
	expectTurn(t, c, Perform, "gate")
	c.Fail(gate, failed, 5)
	c.MendFirst(true)
	expectTurn(t, c, Repair, "gate")
	c.Reopen(gate)
	c.MendFirst(true)
	expectTurn(t, c, Perform, "gate")
	c.Fail(gate, Result{Failure: "No.", Work: Work{SHA: "a"}}, 5)
	c.MendFirst(false)
	expectTurn(t, c, Repair, "gate")
}

func TestOnlyAnApprovalThatCannotBePassedCounts(t *testing.T) {
	for want, gates := range map[bool][]Step{
		false: {{Kind: Requirements}, {Kind: Approve}, {Kind: Ask, Approve: true}, {Kind: Parallel, Steps: []Step{{Kind: Ask, Approve: true}}}},
		true: {
			{Kind: Ask}, {Kind: Approve, Options: Options{OnFailure: Continue}}, {Kind: Approve, Options: Options{WhenChanged: []string{"x"}}},
			{Kind: Requirements, Options: Options{OnFailure: Continue}},
		},
	} {
		for _, gate := range gates {
			if got := courseOf(implement, gate, publish).PublishesUnapproved(); got != want {
				t.Errorf("with %+v it publishes unapproved: %v", gate, got)
			}
		}
	}
}
