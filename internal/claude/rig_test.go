package claude_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// The tests that every driver has to pass are in harness. These are about Claude Code alone.
func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

var (
	finish = model.Output(harnesstest.Answer{Verdict: "ok"})
	reset  = time.Now().Add(2 * time.Hour).Truncate(time.Second)
)

func newRig(t *testing.T, script model.Script) *harnesstest.Rig {
	t.Helper()
	return harnesstest.New(t, work.Claude, script)
}

// newScriptRig puts a shell script in the place of Claude Code.
func newScriptRig(t *testing.T, script string) *harnesstest.Rig {
	t.Helper()
	r := newRig(t, model.Always(finish.Costs(1)))
	r.Command = filepath.Join(t.TempDir(), "claude")
	harnesstest.WriteFile(t, r.Command, "#!/bin/sh\n"+script+"\n")
	return r
}

func subscribed(r *harnesstest.Rig) { r.Env["CLAUDE_CODE_OAUTH_TOKEN"] = r.Credential }

func patient(driver harness.Driver) { driver.(*claude.Runner).BePatient() }
