package prompt

// ConventionBytes is where one file of conventions is cut.
const ConventionBytes = 40000

// Project is what every stage is told about the repository.
type Project struct {
	Conventions  []Convention
	LeftOut      Text // the files of conventions that did not fit, one a line
	Instructions Text // from the repository's settings
	Language     string
}

// Convention is a file such as CLAUDE.md, from the default branch.
type Convention struct {
	Path  Text
	Scope Text // what it applies to
	Text  Text
}

// Limit is ConventionBytes, for the template.
func (Convention) Limit() int { return ConventionBytes }
