// Package embedded runs the private PostgreSQL that factory uses when it is
// given no database.
//
// The server listens on a Unix socket only, and lives as long as the process
// that started it. Its directory holds:
//
//	lock         held by the process that started the server
//	password     generated on the first start
//	server.log   the server's messages since its latest start
//	server/      the socket and data/; the only part that the server can reach
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Server is a running private PostgreSQL.
type Server struct {
	cluster *cluster
	logger  *slog.Logger
	stop    func() error
}

// Start runs the server in dir, creating both on first use, and returns once
// it accepts connections. ctx bounds the start only: the server runs until
// Stop or the end of this process, and is started again if it dies.
func Start(ctx context.Context, dir string, logger *slog.Logger) (*Server, error) {
	return start(ctx, &cluster{dir: dir}, logger)
}

// StartScratch is Start for data that need not survive a power cut. It is
// quicker, and has connections for several daemons.
func StartScratch(ctx context.Context, dir string, logger *slog.Logger) (*Server, error) {
	return start(ctx, &cluster{dir: dir, scratch: true}, logger)
}

func start(ctx context.Context, c *cluster, logger *slog.Logger) (_ *Server, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("start the private PostgreSQL: %w", err)
		}
	}()
	if c.dir, err = filepath.Abs(c.dir); err != nil {
		return nil, err
	}
	lock, err := claim(ctx, c.dir)
	if err != nil {
		return nil, err
	}
	release := func() {
		c.removeSocketLink()
		_ = lock.Close()
	}
	var running *process
	if err = c.prepare(ctx, logger); err == nil {
		running, err = c.launch(ctx)
	}
	if err != nil {
		release()
		return nil, err
	}

	s := &Server{cluster: c, logger: logger}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error)
	go func() { stopped <- s.supervise(life, running) }()
	s.stop = sync.OnceValue(func() error {
		defer release()
		end()
		return <-stopped
	})
	return s, nil
}

// claim makes this process the one that runs the server in dir.
func claim(ctx context.Context, dir string) (*os.File, error) {
	const remedy = "choose a state directory that this user can write to"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w: %s", err, remedy)
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, remedy)
	}
	// A process that was killed a moment ago may not have let go yet.
	if err = waitForLock(ctx, lock, time.Second); errors.Is(err, errLocked) {
		err = fmt.Errorf("the private database is in use by another factory in %s: stop that one, or choose another state directory", dir)
	}
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	return lock, nil
}

// supervise keeps the server running until life ends, then stops it.
func (s *Server) supervise(life context.Context, running *process) error {
	for {
		select {
		case <-life.Done():
			return running.stop()
		case <-running.exited:
		}
		s.logger.Error("the private PostgreSQL stopped; starting it again",
			"status", running.status, "log", s.cluster.logTail())
		if running = s.relaunch(life); running == nil {
			return nil
		}
	}
}

// relaunch tries until the server is back. It returns nil when life ends first.
func (s *Server) relaunch(life context.Context) *process {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 30*time.Second) {
		if work.Sleep(life, pause) != nil {
			return nil
		}
		running, err := s.cluster.launch(life)
		if err == nil {
			return running
		}
		if life.Err() == nil {
			s.logger.Error("start the private PostgreSQL again", "error", err)
		}
	}
}

// URL returns the connection URL, password included. Both pgx and PostgreSQL's
// own programs understand it.
func (s *Server) URL() secret.Value {
	address := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(role, s.cluster.password.Reveal()),
		Path:     "/postgres",
		RawQuery: url.Values{"host": {s.cluster.socketDir}, "port": {port}, "sslmode": {"disable"}}.Encode(),
	}
	return secret.New(address.String())
}

// Password returns the password in URL, for a secret.Masker.
func (s *Server) Password() secret.Value { return s.cluster.password }

// Stop ends the server's connections, shuts it down and waits for it. Calling
// it again does nothing.
func (s *Server) Stop() error { return s.stop() }
