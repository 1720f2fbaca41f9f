package claude_test

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/claude"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestMain(m *testing.M) {
	sandbox.RunHelper()
	os.Exit(m.Run())
}

type answer struct {
	Verdict string `json:"verdict"`
}

var (
	finish = model.Output(answer{Verdict: "ok"})
	reset  = time.Now().Add(2 * time.Hour).Truncate(time.Second)
)

// rig is the pinned Claude Code under bubblewrap, with a model of its own. A test
// changes its fields before it calls run.
type rig struct {
	harness.Request
	Command string
	// env has the variables that choose the provider.
	env        map[string]string
	credential string
	t          *testing.T
	mode       string
	model      *model.Server
	events     []harness.Event
	patient    bool
}

func newRig(t *testing.T, script model.Script) *rig {
	t.Helper()
	r := &rig{t: t, mode: sandbox.Bubblewrap, model: model.Start(script)}
	t.Cleanup(r.model.Close)
	r.Command, r.credential = testkit.Claude(t), "made-up-"+rand.Text()
	r.env = map[string]string{"ANTHROPIC_BASE_URL": r.model.URL, "ANTHROPIC_API_KEY": r.credential}
	r.Request = harness.Request{
		Prompt: "Do the task.", Schema: schemaOf[answer](t).JSON(), Model: "sonnet", Access: harness.Editing,
		MaxTurns: 20, MaxUSD: 5, Timeout: 5 * time.Minute, SilenceTimeout: 2 * time.Minute,
		SessionID: "7b0e1f0c-5d55-4d0a-9a51-0c6f3f6a2b11", ConfigDir: t.TempDir(),
		Sandbox: sandbox.Spec{Dir: t.TempDir()},
		OnEvent: func(e harness.Event) { r.events = append(r.events, e) },
	}
	return r
}

// newScriptRig puts a shell script in the place of Claude Code.
func newScriptRig(t *testing.T, script string) *rig {
	t.Helper()
	r := newRig(t, model.Always(finish.Costs(1)))
	r.Command = filepath.Join(t.TempDir(), "claude")
	writeFile(t, r.Command, "#!/bin/sh\n"+script+"\n")
	return r
}

func subscribed(r *rig) { r.env["CLAUDE_CODE_OAUTH_TOKEN"] = r.credential }

func (r *rig) options() claude.Options {
	var masker secret.Masker
	masker.Add(secret.New(r.credential))
	return claude.Options{Command: r.Command, Provider: providertest.New(r.t, r.env), Masker: &masker}
}

func (r *rig) runner() *claude.Runner {
	r.t.Helper()
	box, err := sandbox.Open(r.t.Context(), sandbox.Options{Mode: r.mode})
	if err != nil {
		r.t.Fatal(err)
	}
	runner, err := claude.NewRunner(box, r.options())
	if err != nil {
		r.t.Fatal(err)
	}
	if r.patient {
		runner.BePatient()
	}
	return runner
}

func (r *rig) run(want harness.Outcome) harness.Result {
	r.t.Helper()
	return r.runUntil(nil, want)
}

// runUntil interrupts the run once stop, if given, reports true.
func (r *rig) runUntil(stop func() bool, want harness.Outcome) harness.Result {
	r.t.Helper()
	ctx, cancel := context.WithCancel(r.t.Context())
	defer cancel()
	var result harness.Result
	runner, done := r.runner(), make(chan error, 1)
	go func() {
		var err error
		result, err = runner.Run(ctx, r.Request)
		done <- err
	}()
	if stop != nil {
		testkit.Eventually(r.t, "the moment to interrupt", func() bool { return len(done) > 0 || stop() })
		cancel()
	}
	if err := <-done; err != nil {
		r.t.Fatal(err)
	}
	if result.Outcome != want {
		r.t.Fatalf("outcome %s (%s), want %s", result.Outcome, result.Message, want)
	}
	return result
}

func (r *rig) path(name string) string { return filepath.Join(r.Sandbox.Dir, name) }

func (r *rig) has(name string) bool {
	_, err := os.Stat(r.path(name))
	return err == nil
}

// seen returns the conversation as the model last saw it.
func (r *rig) seen() model.Conversation {
	r.t.Helper()
	requests := r.model.Requests()
	if len(requests) == 0 {
		r.t.Fatal("the model got no request")
	}
	return requests[len(requests)-1]
}

// refusingURL is a port that refuses connections, and that no other test can be given.
func refusingURL(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	// A connection to it keeps the port bound after the listener has gone.
	client, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = client.Close(), server.Close() })
	return "http://" + listener.Addr().String()
}

func eventsOf[E harness.Event](r *rig) []E {
	var found []E
	for _, event := range r.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func schemaOf[T any](t *testing.T) *harness.Schema[T] {
	t.Helper()
	schema, err := harness.SchemaFor[T]()
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
}

func wantUSD(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is $%v, want $%v", what, got, want)
	}
}
