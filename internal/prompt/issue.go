package prompt

// Requirements is the input of the requirements stage.
type Requirements struct {
	Project   Project
	Brief     Brief
	Shell     bool
	LastDraft Text
	Diagrams  []Text // the last draft's
	SentBack  Text   // why the last draft did not stand, unless the issue was only labelled again
}

// Implement is the input of the implementing stage.
type Implement struct {
	Project  Project
	Brief    Brief
	Round    Round
	Template Text // of pull requests
	Subjects Text // of recent commits
}

// Render writes the prompt.
func (in Requirements) Render() (string, error) { return render("requirements.md", in) }

// Render writes the prompt.
func (in Implement) Render() (string, error) { return render("implement.md", in) }
