package agent

import (
	"context"
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/sim/model"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	if len(os.Args) > 1 && os.Args[1] == Command {
		os.Exit(Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// bench is the stand-in, installed and run as the daemon runs it, in a copy of
// the sample project.
type bench struct {
	harness.Request
	t      *testing.T
	runner *claude.Runner
}

func newBench(t *testing.T, opts Options) *bench {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	for path, text := range Project() {
		check(writeFile(filepath.Join(dir, path), text))
	}
	executable, err := os.Executable()
	check(err)
	command, err := Install(t.TempDir(), executable, opts)
	check(err)
	box, err := sandbox.Open(t.Context(), sandbox.Options{Mode: sandbox.Bubblewrap})
	check(err)
	idle := model.Start(model.Always())
	t.Cleanup(idle.Close)
	seller := providertest.New(t, map[string]string{"ANTHROPIC_API_KEY": "made-up-credential", "ANTHROPIC_BASE_URL": idle.URL})
	runner, err := claude.NewRunner(harness.Host{Sandbox: box, Masker: new(secret.Masker)}, command, seller)
	check(err)
	return &bench{t: t, runner: runner, Request: harness.Request{
		Model: "sonnet", Access: harness.Editing, MaxTurns: 20, MaxUSD: 5, Timeout: time.Hour, SilenceTimeout: time.Hour,
		ConfigDir: t.TempDir(), Sandbox: sandbox.Spec{Dir: dir},
	}}
}

func run[T any](ctx context.Context, b *bench, prompt string, want harness.Outcome) (reply T, result harness.Result) {
	b.t.Helper()
	schema, err := harness.SchemaFor[T]()
	if err == nil {
		b.Schema, b.Prompt = schema.JSON(), prompt
		result, err = b.runner.Run(ctx, b.Request)
	}
	if err == nil && result.Outcome == harness.Done {
		reply, err = schema.Decode(result.Output)
	}
	if err != nil || result.Outcome != want {
		b.t.Fatalf("outcome %s (%s), %v; want %s", result.Outcome, result.Message, err, want)
	}
	return reply, result
}

func ask[T any](b *bench, prompt string) T {
	b.t.Helper()
	reply, _ := run[T](b.t.Context(), b, prompt, harness.Done)
	return reply
}

func (b *bench) read(path string) string {
	data, _ := os.ReadFile(filepath.Join(b.Sandbox.Dir, path))
	return string(data)
}

func TestSampleIssuesBuildOnEachOtherAndPassTheCheck(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{})
	b.OnEvent = func(event harness.Event) {
		if entry, ok := event.(harness.Entry); ok && entry.IsError {
			t.Errorf("%s: %s", entry.Tool, entry.Text)
		}
	}
	passed := 3
	for _, issue := range Issues() {
		prompt := "Title: " + issue.Title
		draft := ask[requirementsReply](b, prompt)
		if err := xml.Unmarshal([]byte(draft.Diagrams[0].XML), new(struct{})); err != nil || len(draft.Criteria) < 3 {
			t.Errorf("%s: draft %+v, %v", issue.Title, draft, err)
		}
		ask[implementReply](b, prompt)
		ask[implementReply](b, prompt) // a repeated run must not apply its edits twice

		check := exec.CommandContext(t.Context(), "sh", "test.sh")
		check.Dir = b.Sandbox.Dir
		output, err := check.CombinedOutput()
		if passed += 2; err != nil || strings.Count(string(output), "ok  ") != passed {
			t.Errorf("%s: %v, want %d tests to pass:\n%s", issue.Title, err, passed, output)
		}
	}
	if n := strings.Count(b.read("greet.sh"), "--shout)"); n != 1 {
		t.Errorf("the option is there %d times", n)
	}
	nit := ask[reviewReply](b, "Title: "+Issues()[0].Title).Findings[0]
	if line := strings.Split(b.read(nit.Path), "\n")[nit.Line-1]; nit.Severity != "nit" || !strings.Contains(line, "| tr ") {
		t.Errorf("finding %+v is on the line %q", nit, line)
	}
}

func TestAnyOtherTitleGetsEveryStage(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{})
	const prompt = "Title: Wave goodbye\ncomment_id: 4000000001\ncomment_id: 7\n"
	ask[requirementsReply](b, prompt)
	ask[auditReply](b, "Audit.")
	if r := ask[reviewReply](b, prompt); len(r.Findings) != 0 || len(r.Threads) != 2 {
		t.Errorf("review %+v", r)
	}
	ask[implementReply](b, prompt)
	if r := ask[fixReply](b, prompt); len(r.Replies) != 2 || r.Replies[0].ID != 4000000001 {
		t.Errorf("fix %+v", r)
	}
	ask[change](b, prompt)
	if note := b.read("notes/wave-goodbye.md"); strings.Count(note, "\n\n") != 3 {
		t.Errorf("implementing, fixing and repairing should each add a line:\n%s", note)
	}

	if err := writeFile(filepath.Join(b.Sandbox.Dir, "a"), "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"); err != nil {
		t.Fatal(err)
	}
	if ask[change](b, prompt); b.read("a") != "ours\ntheirs\n" {
		t.Errorf("the conflict became %q", b.read("a"))
	}
}

func TestBudgetAndResume(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{CostUSD: 4}) // four turns at a dollar each
	b.SessionID, b.Resume = "session", true
	run[requirementsReply](t.Context(), b, "Carry on.", harness.SessionNotFound)

	b.Resume, b.MaxUSD = false, 1.5
	_, first := run[requirementsReply](t.Context(), b, "Title: Wave", harness.BudgetCap)
	if first.CostUSD != 2 || !claude.HasSession(b.ConfigDir, b.SessionID) {
		t.Errorf("first run %+v", first)
	}
	b.Resume, b.MaxUSD = true, 5
	draft, second := run[requirementsReply](t.Context(), b, "Carry on.", harness.Done)
	if second.CostUSD != 6 || !strings.Contains(draft.Markdown, "Wave") {
		t.Errorf("second run %+v", second)
	}
}

func TestInterruptIsAnsweredWithAResult(t *testing.T) {
	t.Parallel()
	b := newBench(t, Options{Delay: time.Hour})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.OnEvent = func(harness.Event) { cancel() }
	if _, result := run[auditReply](ctx, b, "Audit.", harness.Interrupted); !result.CostReported {
		t.Errorf("result %+v", result)
	}
}

func TestSlugKeepsTitlesApart(t *testing.T) {
	seen := map[string]bool{}
	for _, title := range []string{"日本語", "英語", "../../a", "a", strings.Repeat("a", 300), strings.Repeat("a", 301)} {
		name := slug(title)
		if seen[name] || name == "" || len(name) > 50 || strings.ContainsAny(name, "./") {
			t.Errorf("%q became %q", title, name)
		}
		seen[name] = true
	}
}
