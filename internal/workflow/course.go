package workflow

import "slices"

// State is how far one step has got.
type State string

// The states. A step is over in the last three.
const (
	Pending State = ""
	Written State = "written" // a document or a question is yet to be approved or posted
	Mending State = "mending" // the agent is to mend its failure

	Done    State = "done"
	Skipped State = "skipped"
	Failed  State = "failed" // and the workflow went on
)

// Over reports whether the workflow has gone past the step.
func (s State) Over() bool { return s == Done || s == Skipped || s == Failed }

// Result is what a step has come to.
type Result struct {
	State    State  `json:"state,omitempty"`
	Summary  string `json:"summary,omitempty"`  // of the document, or of what the step added to the change
	Document string `json:"document,omitempty"` // what an ask step wrote
	Output   string `json:"output,omitempty"`   // what a run step printed
	Failure  string `json:"failure,omitempty"`  // why the last try failed, or a person's reason for rejecting it
	By       string `json:"by,omitempty"`       // who approved it
	Note     string `json:"note,omitempty"`     // what they said with that

	Work    Work `json:"work,omitzero"`     // as the step left it
	Changed bool `json:"changed,omitempty"` // the step itself changed the work

	Turns int `json:"turns,omitempty"` // how many it has begun, which tells their requests and conversations apart
	Tries int `json:"tries,omitempty"` // how many have failed in a row
	Mends int `json:"mends,omitempty"` // how often the agent was asked to mend it
	// Stopped says that the item stopped for this step's failure.
	Stopped bool `json:"stopped,omitempty"`
}

// Work names the item's commit. It is zero until something has been changed.
type Work struct {
	SHA  string `json:"sha"`
	Tree string `json:"tree"`
}

// Course is an item's plan, and what its steps have come to.
type Course struct {
	Plan
	Results map[string]Result `json:"results"` // by the step's name
}

// Action is what has to be done for a step.
type Action int

// The actions.
const (
	Finish   Action = iota // no step is left
	Perform                // run the steps
	HandOver               // have what the step wrote approved and posted
	Repair                 // have the agent mend the step's failure
)

// Turn is the next piece of work: what one flow run does.
type Turn struct {
	Action Action
	At     int    // the place in the plan
	Steps  []Step // several only for a parallel step that is to be performed
}

// Next picks the turn. Within a parallel step all run first, and the code is mended before a person is asked.
func (c Course) Next() Turn {
	for at, step := range c.Steps {
		in := func(state State) []Step {
			return slices.DeleteFunc(slices.Clone(step.Members()), func(s Step) bool { return c.Results[s.Name].State != state })
		}
		switch mending, pending, written := in(Mending), in(Pending), in(Written); {
		case len(mending) > 0:
			return Turn{Repair, at, mending[:1]}
		case len(pending) > 0:
			return Turn{Perform, at, pending}
		case len(written) > 0:
			return Turn{HandOver, at, written[:1]}
		}
	}
	return Turn{Action: Finish, At: len(c.Steps)}
}

// Current names the step that is at work or next, and is empty once none is left.
func (c Course) Current() string {
	if turn := c.Next(); turn.Action != Finish {
		return turn.Steps[0].Name
	}
	return ""
}

// PublishesRightAfter returns the publish step if it follows a step directly, and neither has an option that tells them apart.
func (c Course) PublishesRightAfter(step Step) (Step, bool) {
	last := len(c.Steps) - 1
	publish := c.Steps[last]
	alike := func(s Step) bool {
		return s.Retry == 0 && len(s.WhenChanged) == 0 && s.OnFailure == "" && s.Model == step.Model
	}
	return publish, publish.Kind == Publish && c.Steps[last-1].Name == step.Name && alike(step) && alike(publish)
}

// HasChanged reports whether a finished step has changed the code.
func (c Course) HasChanged() bool { return c.lastChange() >= 0 }

// lastChange is the place in All of the last step that changed the code, or -1.
func (c Course) lastChange() int {
	for at, step := range slices.Backward(c.All()) {
		if result := c.Results[step.Name]; result.State == Done && result.Changed {
			return at
		}
	}
	return -1
}

// Record stores what came of a step's turn.
func (c *Course) Record(step Step, result Result) {
	if c.Results == nil {
		c.Results = map[string]Result{}
	}
	before := c.Results[step.Name]
	result.Turns, result.Mends = before.Turns+1, before.Mends
	c.Results[step.Name] = result
}

// Fail stores a step's failure, and reports whether the workflow goes on: with another try,
// with mending, or past it. If not, the step has all its tries again when a person retries.
func (c *Course) Fail(step Step, result Result, maxMends int) (goesOn bool) {
	tries := c.Results[step.Name].Tries + 1
	c.Record(step, result)
	result, goesOn = c.Results[step.Name], true
	switch {
	case tries <= step.Retry && step.Kind != Approve: // a person's no is not asked about again
		result.Tries = tries
	case step.OnFailure == Mend && result.Mends < maxMends:
		result.Mends++
		if step.Mendable() {
			result.State = Mending
		}
	case step.OnFailure == Continue:
		result.State = Failed
	default:
		result.Mends, result.Stopped, goesOn = 0, true, false
	}
	c.Results[step.Name] = result
	return goesOn
}

// Reopen makes a step pending again. Its last result is still shown until it has been performed.
func (c *Course) Reopen(step Step) {
	if result, begun := c.Results[step.Name]; begun {
		result.State, result.By, result.Note, result.Stopped = Pending, "", "", false
		c.Results[step.Name] = result
	}
}

// MendFirst has the agent go to work before the step that stopped the item is tried again, if a
// person has said what is wrong: in a note with the retry, or as the reason for rejecting the work.
func (c *Course) MendFirst(noted bool) {
	for _, step := range c.Next().Steps {
		result := c.Results[step.Name]
		if rejected := step.Kind == Approve && result.Work.SHA != ""; result.Stopped && step.Judges() && (noted || rejected) {
			result.State = Mending
			c.Results[step.Name] = result
			return
		}
	}
}

// Outdate reopens the steps that judged the files after the last step that changed them, if the files differ now.
// That happens when the agent mends a failure, or acts on a person's message just before publishing.
func (c *Course) Outdate(now Work) {
	for _, step := range c.All()[c.lastChange()+1:] {
		if result := c.Results[step.Name]; step.Judges() && result.Work.Tree != "" && result.Work.Tree != now.Tree {
			c.Reopen(step)
		}
	}
}

// ForgetChanges rewinds to the first step that changes the code. It is for when the commit is lost.
func (c *Course) ForgetChanges() {
	c.Rewind(slices.IndexFunc(c.Steps, Step.Changes))
}

// Rewind forgets what came of the steps from a place on.
func (c *Course) Rewind(at int) {
	for _, step := range (Plan{Steps: c.Steps[at:]}).All() {
		if result, begun := c.Results[step.Name]; begun {
			c.Results[step.Name] = Result{Turns: result.Turns}
		}
	}
}

// PassRequirements notes that the requirements are approved, which may have happened without their step.
func (c *Course) PassRequirements() {
	for _, step := range (Plan{Steps: c.Steps[:c.Index(Requirements)+1]}).All() {
		switch {
		case c.Results[step.Name].State.Over():
		case step.Kind == Requirements:
			c.Record(step, Result{State: Done})
		default:
			c.Record(step, Result{State: Skipped})
		}
	}
}

// SkipRest notes that the item has ended without the steps that are left.
func (c *Course) SkipRest() {
	for _, step := range c.All() {
		if !c.Results[step.Name].State.Over() {
			c.Record(step, Result{State: Skipped})
		}
	}
}
