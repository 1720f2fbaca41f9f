package model

import "encoding/json"

// Stage is the job that Claude was given.
type Stage string

// The stages.
const (
	Unknown      Stage = ""
	Requirements Stage = "requirements"
	Implement    Stage = "implement"
	Review       Stage = "review"
	Fix          Stage = "fix"
	Repair       Stage = "repair"
	Audit        Stage = "audit"
	Ask          Stage = "ask"
)

// StageOf recognises a stage by the fields in the JSON Schema of its reply.
func StageOf(schema []byte) Stage {
	var reply struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	if json.Unmarshal(schema, &reply) != nil {
		return Unknown
	}
	switch has := func(field string) bool { return reply.Properties[field] != nil }; {
	case has("acceptance_criteria"):
		return Requirements
	case has("evidence"):
		return Implement
	case has("findings"):
		return Review
	case has("replies"):
		return Fix
	case has("proposals"):
		return Audit
	case has("markdown"):
		return Ask
	case has("commit_subject"):
		return Repair
	}
	return Unknown
}
