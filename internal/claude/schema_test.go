package claude_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sim/model"
)

type severity string

func (severity) Values() []string { return []string{"must", "nit"} }

type review struct {
	Findings []struct {
		ID       int64    `json:"id"`
		Severity severity `json:"severity" jsonschema:"How much it matters"`
		Paths    []string `json:"paths,omitempty"`
		Answer   *answer  `json:"answer,omitempty"`
	} `json:"findings"`
}

func TestDecodeValidates(t *testing.T) {
	schema := schemaOf[review](t)
	for output, want := range map[string]string{
		`{"findings":[{"id":1,"severity":"grave"}]}`:            "severity",
		`{"findings":[{"id":1,"severity":"nit","paths":null}]}`: "paths",
		`{"findings":[{"severity":"nit"}]}`:                     "id",
		`{"findings":[{"id":1e30,"severity":"nit"}]}`:           "id",
		`{"findings":null}`:                                     "findings",
		`{"findings":[],"approve":true}`:                        "approve",
		`{"findings":`:                                          "end of JSON",
	} {
		if _, err := schema.Decode([]byte(output)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error %v, want one about %s", output, err, want)
		}
	}
}

func TestRealCLIEnforcesADerivedSchema(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(
		model.Output(json.RawMessage(`{"findings":[{"id":1,"severity":"grave"}]}`)),
		model.Output(json.RawMessage(`{"findings":[{"id":4000000000,"severity":"must","answer":null}]}`)),
	))
	schema := schemaOf[review](t)
	r.Schema = schema.JSON()
	reply, err := schema.Decode(r.run(harness.Done).Output)
	if err != nil || len(reply.Findings) != 1 || reply.Findings[0].ID != 4000000000 {
		t.Errorf("reply %+v, %v", reply, err)
	}
	if c := r.seen(); c.Stage != model.Review || !strings.Contains(c.Body, "How much it matters") {
		t.Errorf("the model saw stage %q, or no description", c.Stage)
	}
}
