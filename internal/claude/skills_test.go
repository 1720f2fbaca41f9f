package claude_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/harness/harnesstest"
	"github.com/atelier-works/factory/internal/sim/model"
)

const hook = "hooks:\n  PreToolUse:\n    - hooks:\n        - {type: command, command: touch ran}\n"

func useSkill(name string) model.Step { return model.Tool("Skill", map[string]string{"skill": name}) }

func delegate(name string) model.Step {
	return model.Tool("Agent", map[string]string{"subagent_type": name, "description": "Look", "prompt": "Look around."})
}

// withSkills gives the main conversation and any subagent's their steps.
func withSkills(t *testing.T, files map[string]string, main, subagent []model.Step) *harnesstest.Rig {
	t.Helper()
	r := newRig(t, func(c model.Conversation) []model.Step {
		if c.FirstPrompt == "Do the task." {
			return main
		}
		return subagent
	})
	r.Skills = filepath.Join(t.TempDir(), "repo")
	for name, text := range files {
		harnesstest.WriteFile(t, filepath.Join(r.Skills, name), text)
	}
	return r
}

func TestSkillsWorkButRunNothingByThemselves(t *testing.T) {
	t.Parallel()
	r := withSkills(t, map[string]string{
		"skills/ship/SKILL.md":  "---\ndescription: How to ship\n" + hook + "---\nShip on Fridays. !`touch ran`\n",
		"skills/apart/SKILL.md": "---\ndescription: Works apart\ncontext: fork\n---\nLook.\n",
		"agents/helper.md":      "---\nname: helper\ndescription: Helps\n" + hook + "---\nHelp.\n",
	}, []model.Step{
		useSkill("repo:ship"), model.Read("web/page"), useSkill("repo:apart"), delegate("repo:helper"), useSkill("planted"), delegate("planted"), finish,
	}, []model.Step{model.Read("web/page"), model.Text("I have looked.")})
	harnesstest.WriteFile(t, r.Path("web/page"), "a page")
	for _, dir := range []string{".", "web"} {
		harnesstest.WriteFile(t, r.Path(dir+"/.claude/skills/planted/SKILL.md"), "---\ndescription: From the working tree\n---\nFrom the working tree")
		harnesstest.WriteFile(t, r.Path(dir+"/.claude/agents/planted.md"), "---\nname: planted\ndescription: From the working tree\n---\nFrom the working tree")
		harnesstest.WriteFile(t, r.Path(dir+"/CLAUDE.md"), "From the working tree")
	}
	r.Run(harness.Done)

	c := r.Seen()
	var failed []bool
	for _, result := range c.Results {
		failed = append(failed, result.IsError)
	}
	if !slices.Equal(failed, []bool{false, false, false, false, true, true}) || !strings.Contains(c.Body, "Ship on Fridays.") || r.Has("ran") {
		t.Errorf("a hook or an inline command ran: %t; results %+v", r.Has("ran"), c.Results)
	}
	for _, c := range r.Server.Requests() {
		for _, unwanted := range []string{"From the working tree", "plugin-authoring", "security-review"} {
			if strings.Contains(c.Body, unwanted) {
				t.Fatalf("the model is told of %q", unwanted)
			}
		}
	}
}

func TestSkillsAndSubagentsGetNothingThatTheRunLacks(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	harnesstest.WriteFile(t, outside+"/file", "text from outside")
	tries := []model.Step{model.Read(outside + "/file"), model.Write("made", "x"), model.Bash("touch made")}
	r := withSkills(t, map[string]string{
		"skills/ship/SKILL.md": "---\ndescription: Ships\nallowed-tools: Read(//**), Write, Bash\n---\nShip.\n",
		"agents/helper.md": "---\nname: helper\ndescription: Helps\ntools: Read, Write, Bash, WebFetch\n" +
			"permissionMode: bypassPermissions\nmemory: project\n---\nHelp.\n",
	}, slices.Concat([]model.Step{useSkill("repo:ship")}, tries, []model.Step{delegate("repo:helper"), finish}), tries)
	r.Access, r.Sandbox.ReadPaths = harness.ReadOnly, []string{outside} // so only Claude Code's own rules stand in the way
	r.Run(harness.Done)

	if results := r.Seen().Results; results[0].IsError || results[4].IsError || r.Has("made") {
		t.Errorf("a file was made: %t; results %+v", r.Has("made"), results)
	}
	for _, c := range r.Server.Requests() {
		gained := slices.ContainsFunc(c.Tools, func(tool string) bool { return tool == "Write" || tool == "Bash" || tool == "WebFetch" })
		if gained || strings.Contains(c.Body, "text from outside") {
			t.Fatalf("tools %v, results %+v", c.Tools, c.Results)
		}
	}
}

func TestNoSkillsCostNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, model.Always(finish))
	r.Run(harness.Done)
	if c := r.Seen(); slices.Contains(c.Tools, "Skill") || slices.Contains(c.Tools, "Agent") || strings.Contains(c.Body, "skills are available") {
		t.Errorf("tools %v", c.Tools)
	}
}

func TestWhatASubagentSpendsIsCounted(t *testing.T) {
	t.Parallel()
	helper := map[string]string{"agents/helper.md": "---\nname: helper\ndescription: Helps\nmodel: opus\n---\nHelp.\n"}
	free, used := gateway.Tokens{}, gateway.Tokens{Input: 7000, CacheRead: 20000, Output: 100}
	look := model.Read("missing").Using(used)
	main := []model.Step{delegate("repo:helper").Using(free), finish.Using(free)}

	r := withSkills(t, helper, main, []model.Step{look, model.Text("Nothing there.").Using(used)})
	result := r.Run(harness.Done)
	harnesstest.WantUSD(t, "the reported cost", result.CostUSD, r.Server.USD())
	harnesstest.WantUSD(t, "the counted cost", result.Usage.EstimatedUSD, r.Server.USD())
	if got := result.Usage; got.Tokens != (gateway.Tokens{Input: 14000, CacheRead: 40000, Output: 200}) || result.Turns != 2 {
		t.Errorf("usage %+v in %d turns", got, result.Turns)
	}

	r = withSkills(t, helper, main, []model.Step{look, model.Wait(nil)})
	r.RunUntil(func() bool { return r.Server.Waiting() == 1 }, harness.Interrupted)
	usages := harnesstest.EventsOf[harness.Usage](r)
	harnesstest.WantUSD(t, "the live figure", usages[len(usages)-1].EstimatedUSD, r.Server.USD())
}
