package work

// Report is what an audit found. Its tags are the schema that the agent answers in.
type Report struct {
	Summary   string       `json:"summary" jsonschema:"Two or three plain sentences: how the period went, and what most needs attention."`
	Markdown  string       `json:"markdown" jsonschema:"The report: figures, then findings with their evidence. Repeats no proposal."`
	Proposals []Suggestion `json:"proposals" jsonschema:"At most five, the most valuable first. Often fewer, or none."`
}

// Suggestion is an issue that an audit proposes, before it has a repository.
type Suggestion struct {
	Title string `json:"title" jsonschema:"The change, as an imperative of under 80 characters."`
	Body  string `json:"body" jsonschema:"Markdown that stands alone: the evidence, the exact change, and how to tell that it helped."`
}
