package harness_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

type severity string

func (severity) Values() []string { return []string{"must", "nit"} }

type review struct {
	Findings []struct {
		ID       int64               `json:"id"`
		Severity severity            `json:"severity" jsonschema:"How much it matters"`
		Paths    []string            `json:"paths,omitempty"`
		Answer   *harnesstest.Answer `json:"answer,omitempty"`
	} `json:"findings"`
}

func TestDecodeValidates(t *testing.T) {
	schema := harnesstest.SchemaOf[review](t)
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

func TestAReplyIsHeldToADerivedSchema(t *testing.T) {
	forEachAgent(t, func(t *testing.T, agent work.Agent) {
		r := harnesstest.New(t, agent, model.Always(
			model.Output(json.RawMessage(`{"findings":[{"id":1,"severity":"grave"}]}`)),
			model.Output(json.RawMessage(`{"findings":[{"id":4000000000,"severity":"must","answer":null}]}`)),
		))
		schema := harnesstest.SchemaOf[review](t)
		r.Schema = schema.JSON()
		reply, err := schema.Decode(r.Run(harness.Done).Output)
		if err != nil || len(reply.Findings) != 1 || reply.Findings[0].ID != 4000000000 {
			t.Errorf("reply %+v, %v", reply, err)
		}
		if c := r.Seen(); c.Stage != model.Review || c.Run != 1 || !strings.Contains(c.Body, "How much it matters") {
			t.Errorf("the model saw stage %q in run %d, or no description", c.Stage, c.Run)
		}
	})
}
