package issues_test

import (
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestServeSaysWhyItCannotStart(t *testing.T) {
	t.Parallel()
	taken := rig.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = taken.Close() })
	rewrite := func(d *rig.Daemon, yaml string) {
		if err := os.WriteFile(d.ConfigPath, []byte(yaml), 0o600); err != nil {
			t.Error(err)
		}
	}
	for name, c := range map[string]struct {
		spoil func(*rig.Daemon)
		args  []string
		code  int
		says  []string
	}{
		"no model credential": {spoil: func(d *rig.Daemon) { delete(d.Env, "ANTHROPIC_API_KEY") }, code: 2, says: []string{"set ANTHROPIC_API_KEY"}},
		"no GitHub token":     {spoil: func(d *rig.Daemon) { delete(d.Env, "GITHUB_TOKEN") }, code: 2, says: []string{"set GITHUB_TOKEN"}},
		"a refused token":     {spoil: func(d *rig.Daemon) { d.GitHub.RevokeToken(d.Account.Token) }, code: 1, says: []string{"refused", "replace it"}},
		"no such repository":  {spoil: func(d *rig.Daemon) { d.Repo.Delete() }, code: 1, says: []string{rig.RepoName, "check that it exists"}},
		"a wrong cron line": {
			spoil: func(d *rig.Daemon) { rewrite(d, "schedules:\n  poll_issues: every minute\n") },
			code:  2, says: []string{"factory.yaml:2", "poll_issues"},
		},
		"a port in use":    {args: []string{"--listen", taken.Addr().String()}, code: 1, says: []string{"already in use", "--listen"}},
		"a malformed name": {args: []string{"--repo", "app"}, code: 2, says: []string{"owner/name"}},
		"an unknown flag":  {args: []string{"--repository", "x"}, code: 2, says: []string{"unknown flag", "--help"}},
		"no Claude Code": {
			spoil: func(d *rig.Daemon) { d.Config.Claude.Command = "no-such-claude"; d.WriteConfig() },
			code:  1, says: []string{"no-such-claude"},
		},
		"a newer schema": {
			spoil: func(d *rig.Daemon) {
				d.Start()
				d.Stop()
				rig.SQL[int](d.World, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, true)")
			},
			code: 1, says: []string{"999", "upgrade factory"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := rig.New(t, rig.Options{}).NewDaemon()
			if c.spoil != nil {
				c.spoil(d)
			}
			result := d.Try(append([]string{"serve"}, c.args...)...)
			rig.Equal(t, "exit code", result.Code, c.code)
			rig.Equal(t, "lines in "+result.Stderr, strings.Count(result.Stderr, "\n"), 1)
			rig.Contains(t, "the message", result.Stderr, c.says...)
		})
	}
}

func TestServeStartsWhileGitHubIsDownAndCallsNoModel(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Script: model.Always(rig.Drafts("Greet."))})
	back := w.GitHub.Intercept(func(github.Request) *github.Fault { return &github.Fault{Status: http.StatusServiceUnavailable} })
	d := w.Serve()
	d.AwaitNotice("github_down")
	rig.Contains(t, "a second daemon's message", d.Try("serve").Stderr, "another factory is using")
	rig.Equal(t, "model requests", len(w.Model.Requests()), 0)
	back()
	d.Await(w.Label("Greet", "").Number, work.AwaitingApproval)
}

func TestNoTextWedgesAnItem(t *testing.T) {
	t.Parallel()
	odd := "NUL \x00, invalid \xff\xfe, escape \x1b[2J, 日本語, 👩‍👩‍👧, \u202ereversed, {{template}} %s ' \" \\ "
	huge := odd + "\n```\n" + strings.Repeat("長い文章です。", 10000)
	w := rig.New(t, rig.Options{
		Repo: withSettings(`checks: ["printf 'a\\0b\\377\\n'; ! test -e wrong"]`),
		Script: func(c model.Conversation) []model.Step {
			switch {
			case c.Stage == model.Requirements:
				return []model.Step{model.Output(work.Draft{
					Summary: odd, Markdown: huge, AcceptanceCriteria: []string{odd, ""}, OpenQuestions: []string{huge[:9000]},
					Diagrams: []work.Diagram{{Name: odd, DrawioXML: "<broken"}},
				})}
			case strings.Contains(c.Prompt, "came back"):
				return []model.Step{model.Bash(`mv wrong "$(printf 'caf\351 \t-x')"`), rig.Implements("done", huge)}
			}
			return []model.Step{model.Bash(`printf '\0\377' | tee wrong`).Saying(odd), rig.Implements("done", odd)}
		},
	})
	d := w.Serve()
	issue := w.Label(odd, huge[:150000])
	ref := w.Ref(issue.Number)
	d.Await(issue.Number, work.AwaitingApproval)
	d.Run("approve", ref, "--note", strings.ReplaceAll(odd, "\x00", ""))
	d.Await(issue.Number, work.PROpen)
	w.AwaitMessage(ref, "has a draft waiting")

	comment := issue.Comments()[0].Body
	rig.Contains(t, "the end of the comment", comment[len(comment)-300:], "```", "factory show 1", "<!-- factory:issue-approved-1:1 -->")
	for _, printed := range []string{d.Run("show", ref), d.Run("show", ref, "--json"), d.Run("logs", ref), d.Run("items"), d.Log()} {
		if strings.ContainsAny(printed, "\x1b\x00\u202e") {
			t.Errorf("a control character reached the terminal: %q", work.Shorten(printed, 600))
		}
	}
}
