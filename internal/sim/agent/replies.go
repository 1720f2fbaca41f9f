package agent

// These are the stages' replies. They are apart from the pipeline's own types,
// so that a run of the stand-in checks its schemas.
type (
	report struct {
		Summary  string `json:"summary"`
		Markdown string `json:"markdown"`
	}
	requirementsReply struct {
		report
		Criteria  []string  `json:"acceptance_criteria"`
		Diagrams  []drawing `json:"diagrams"`
		Questions []string  `json:"open_questions"`
	}
	drawing struct {
		Name string `json:"name"`
		XML  string `json:"drawio_xml"`
	}

	change struct {
		Outcome string `json:"outcome"`
		Summary string `json:"summary"`
		Subject string `json:"commit_subject"`
	}
	implementReply struct {
		change
		Evidence []evidence `json:"evidence"`
	}
	evidence struct {
		Criterion string `json:"criterion"`
		How       string `json:"how"`
	}

	reviewReply struct {
		Summary  string    `json:"summary"`
		Findings []finding `json:"findings"`
		Threads  []verdict `json:"threads"`
	}
	finding struct {
		Path       string `json:"path"`
		Line       int    `json:"line"`
		EndLine    int    `json:"end_line"`
		Severity   string `json:"severity"`
		Message    string `json:"message"`
		Suggestion string `json:"suggestion"`
	}
	verdict struct {
		ID       int64  `json:"comment_id"`
		Resolved bool   `json:"resolved"`
		Reply    string `json:"reply"`
	}

	fixReply struct {
		change
		Replies []answer `json:"replies"`
	}
	answer struct {
		ID       int64    `json:"comment_id"`
		Decision string   `json:"decision"`
		Body     string   `json:"body"`
		Proposal proposal `json:"proposal"`
	}

	auditReply struct {
		report
		Proposals []proposal `json:"proposals"`
	}
	proposal struct {
		Title string `json:"title"`
		Body  string `json:"body"`
	}
)
