// Package harnesstest runs the pinned agents in the sandbox, against a scripted model.
package harnesstest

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
	"github.com/atelier-works/factory/internal/codex"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

// Answer is the reply that a Rig asks for.
type Answer struct {
	Verdict string `json:"verdict"`
}

// Rig is one agent under bubblewrap, with a model of its own. A test changes its fields before it calls Run.
type Rig struct {
	harness.Request
	T       *testing.T
	Agent   work.Agent
	Command string
	// Env has the variables that lead to the model.
	Env        map[string]string
	Credential string
	Mode       string
	Limits     sandbox.Limits
	Server     *model.Server
	Events     []harness.Event
	// Adjust, if set, is given the driver before it runs.
	Adjust func(harness.Driver)
}

// New prepares a run. The test's TestMain has to call sandbox.RunHelper.
func New(t *testing.T, agent work.Agent, script model.Script) *Rig {
	t.Helper()
	r := &Rig{T: t, Agent: agent, Mode: sandbox.Bubblewrap, Server: model.Start(script), Credential: "made-up-" + rand.Text()}
	t.Cleanup(r.Server.Close)
	r.Env = map[string]string{"ANTHROPIC_API_KEY": r.Credential}
	r.ReachModelAt(r.Server.URL)
	r.Request = harness.Request{
		Prompt: "Do the task.", Schema: SchemaOf[Answer](t).JSON(), Model: "sonnet", Access: harness.Editing,
		MaxTurns: 20, MaxUSD: 5, Timeout: 5 * time.Minute, SilenceTimeout: 2 * time.Minute,
		SessionID: "7b0e1f0c-5d55-4d0a-9a51-0c6f3f6a2b11", ConfigDir: t.TempDir(),
		Sandbox: sandbox.Spec{Dir: t.TempDir()},
		OnEvent: func(e harness.Event) { r.Events = append(r.Events, e) },
	}
	if r.Command = testkit.Claude(t); agent == work.Codex {
		r.Command, r.Model = testkit.Codex(t), config.Codex{}.ChosenModel()
	}
	return r
}

// ReachModelAt has the agent's requests go to a server.
func (r *Rig) ReachModelAt(url string) {
	r.Env["ANTHROPIC_BASE_URL"], r.Env["OPENAI_BASE_URL"] = url, url+"/v1"
}

// Driver is the agent's, or what keeps it from being made.
func (r *Rig) Driver() (harness.Driver, error) {
	host := harness.Host{Masker: new(secret.Masker)}
	host.Masker.Add(secret.New(r.Credential))
	var err error
	if host.Sandbox, err = sandbox.Open(r.T.Context(), sandbox.Options{Mode: r.Mode, Limits: func() sandbox.Limits { return r.Limits }}); err != nil {
		return nil, err
	}
	if host.Gateway, err = gateway.New(host.Masker); err != nil {
		return nil, err
	}
	if r.Agent == work.Claude {
		return claude.NewRunner(host, r.Command, providertest.New(r.T, r.Env))
	}
	api, err := codex.NewAPI(r.Env["OPENAI_BASE_URL"], secret.New(r.Credential))
	if err != nil {
		return nil, err
	}
	return codex.NewRunner(host, r.Command, api)
}

// Run runs the agent, and fails the test at any other outcome.
func (r *Rig) Run(want harness.Outcome) harness.Result {
	r.T.Helper()
	return r.RunUntil(nil, want)
}

// RunUntil interrupts the run once stop, if given, reports true.
func (r *Rig) RunUntil(stop func() bool, want harness.Outcome) harness.Result {
	r.T.Helper()
	ctx, cancel := context.WithCancel(r.T.Context())
	defer cancel()
	var result harness.Result
	driver, err := r.Driver()
	if err != nil {
		r.T.Fatal(err)
	}
	if r.Adjust != nil {
		r.Adjust(driver)
	}
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = driver.Run(ctx, r.Request)
		done <- err
	}()
	if stop != nil {
		testkit.Eventually(r.T, "the moment to interrupt", func() bool { return len(done) > 0 || stop() })
		cancel()
	}
	if err := <-done; err != nil {
		r.T.Fatal(err)
	}
	if result.Outcome != want {
		r.T.Fatalf("outcome %s (%s), want %s", result.Outcome, result.Message, want)
	}
	return result
}

// Path is that of a file in the working directory.
func (r *Rig) Path(name string) string { return filepath.Join(r.Sandbox.Dir, name) }

// Has reports whether the working directory has a file.
func (r *Rig) Has(name string) bool {
	_, err := os.Stat(r.Path(name))
	return err == nil
}

// HasSession reports whether the request's conversation could be resumed.
func (r *Rig) HasSession() bool {
	return claude.HasSession(r.ConfigDir, r.SessionID) || codex.HasSession(r.ConfigDir, r.SessionID)
}

// Seen returns the conversation as the model last saw it.
func (r *Rig) Seen() model.Conversation {
	r.T.Helper()
	requests := r.Server.Requests()
	if len(requests) == 0 {
		r.T.Fatal("the model got no request")
	}
	return requests[len(requests)-1]
}

// RefusingURL is a port that refuses connections, and that no other test can be given.
func RefusingURL(t *testing.T) string {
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

// EventsOf returns the run's events of one type.
func EventsOf[E harness.Event](r *Rig) []E {
	var found []E
	for _, event := range r.Events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// SchemaOf is the schema of a reply.
func SchemaOf[T any](t *testing.T) *harness.Schema[T] {
	t.Helper()
	schema, err := harness.SchemaFor[T]()
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

// WriteFile writes an executable file, and the directories above it.
func WriteFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)); err != nil {
		t.Fatal(err)
	}
}

// WantUSD compares two amounts.
func WantUSD(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 1e-9 {
		t.Errorf("%s is $%v, want $%v", what, got, want)
	}
}
