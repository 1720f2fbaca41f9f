// Package pgtest gives tests real PostgreSQL databases. Only tests import it.
package pgtest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/atelier-works/factory/internal/db/embedded"
)

// shared is the server of the whole test process, which it does not outlive.
var shared = sync.OnceValues(func() (*sharedServer, error) {
	dir, err := os.MkdirTemp("", "factory-pgtest-")
	if err != nil {
		return nil, err
	}
	sweeper, err := sweepAtExit(dir)
	if err != nil {
		return nil, err
	}
	server, err := embedded.StartScratch(context.Background(), dir, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	admin, err := pgxpool.New(context.Background(), server.URL().Reveal())
	return &sharedServer{admin: admin, sweeper: sweeper}, err
})

type sharedServer struct {
	admin   *pgxpool.Pool
	sweeper *exec.Cmd // kept, since collecting it would close its pipe
}

func (s *sharedServer) urlOf(database string) string {
	return strings.Replace(s.admin.Config().ConnString(), "/postgres?", "/"+database+"?", 1)
}

func (s *sharedServer) administer(tb testing.TB, statement string) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context()) // cleanups run after the test's context ends
	if _, err := s.admin.Exec(ctx, statement); err != nil {
		tb.Fatalf("%s: %v", statement, err)
	}
}

// sweepAtExit deletes dir once this process and the server in dir have ended.
func sweepAtExit(dir string) (*exec.Cmd, error) {
	const script = `read -r _
for _ in $(seq 100); do [ -e "$1/server/data/postmaster.pid" ] && sleep 0.1; done
rm -rf "$1"`
	cmd := exec.Command("/bin/sh", "-c", script, "sweep", dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return cmd, cmd.Start()
}

// URL returns the connection URL of a new, empty database, which is dropped
// when the test ends.
func URL(tb testing.TB) string {
	tb.Helper()
	return copyOf(tb, "template0")
}

func copyOf(tb testing.TB, template string) string {
	tb.Helper()
	server, err := shared()
	if err != nil {
		tb.Fatal(err)
	}
	name := "test_" + strings.ToLower(rand.Text())
	server.administer(tb, "CREATE DATABASE "+name+" TEMPLATE "+template)
	tb.Cleanup(func() { server.administer(tb, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	if _, timed := tb.(*testing.B); !timed {
		// Each connection would plan a statement five times first, which is most of the server's work in a short test.
		server.administer(tb, "ALTER DATABASE "+name+" SET plan_cache_mode = force_generic_plan")
	}
	return server.urlOf(name)
}

// Server is a server of one test's own, for outages.
type Server struct {
	tb      testing.TB
	dir     string
	running *embedded.Server
}

// NewServer starts a server, which is stopped and deleted when the test ends.
func NewServer(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{tb: tb, dir: tb.TempDir()}
	s.Start()
	tb.Cleanup(s.Stop)
	return s
}

// URL returns the connection URL, which stays the same across Stop and Start.
func (s *Server) URL() string { return s.running.URL().Reveal() }

// Stop shuts the server down, ending every connection.
func (s *Server) Stop() {
	s.tb.Helper()
	if err := s.running.Stop(); err != nil {
		s.tb.Fatal(err)
	}
}

// Start brings a stopped server back with its data.
func (s *Server) Start() {
	s.tb.Helper()
	running, err := embedded.StartScratch(s.tb.Context(), s.dir, slog.New(slog.DiscardHandler))
	if err != nil {
		s.tb.Fatal(err)
	}
	s.running = running
}
