package prompt

// StepResult is what an earlier step of the workflow came to.
type StepResult struct {
	Name       string `json:"name"` // letters, digits and dashes
	Command    Text   `json:"command,omitempty"`
	Output     Text   `json:"output,omitempty"`
	Document   Text   `json:"document,omitempty"`
	Approved   bool   `json:"approved,omitempty"` // by a maintainer
	Failure    Text   `json:"failure,omitempty"`
	PassedOver bool   `json:"passed,omitempty"` // the workflow went on in spite of the failure
}

// Ask is the input of a step that writes a document.
type Ask struct {
	Project Project
	Brief   Brief
	Name    string
	Task    Text
	Shell   bool
	Diff    Text // of the work so far

	Approve, Post bool // what becomes of the document
}

// Edit is the input of a step that adds to the change, or mends what a step found wrong with it.
type Edit struct {
	Implement
	Name string
	Task Text // empty for mending
}

// Render writes the prompt.
func (in Ask) Render() (string, error) { return render("ask.md", in) }

// Render writes the prompt.
func (in Edit) Render() (string, error) { return render("edit.md", in) }
