package work

// Evidence says how a change meets one acceptance criterion.
type Evidence struct {
	Criterion string `json:"criterion" jsonschema:"The acceptance criterion, word for word."`
	How       string `json:"how" jsonschema:"The test or command that shows it, and what you saw. Say so if you could not verify it."`
}

// ChangeSummary is the payload of a request to approve a change.
type ChangeSummary struct {
	Base    string   `json:"base"`
	SHA     string   `json:"sha"`
	Reasons []string `json:"reasons"`
	Paths   []string `json:"paths,omitempty"` // that the reasons are about; absent from the requests of release 1
	Patch   string   `json:"patch,omitempty"` // absent from the requests of release 1
	Text    string   `json:"text,omitempty"`  // of a step's request: its body without the diff
}
