// Package github simulates GitHub on loopback, laid out like an Enterprise
// host: REST at /api/v3, GraphQL at /api/graphql and git at /owner/name.git.
//
// The Go API acts as the people on GitHub and reads what a client did. It is
// safe for concurrent use, checks nobody's permissions, and returns copies.
// Asking it for the impossible is a bug in the caller and goes to
// [Options.Fail]. Tests start it through package githubtest.
package github

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Options configure a Server. The zero value works.
type Options struct {
	// Dir is where the server makes its directory for git data. The default is
	// the system's temporary directory.
	Dir string
	// RateLimit is each account's hourly allowance, for REST and for GraphQL
	// apart. The default is 5,000.
	RateLimit int
	// Fail reports misuse of the Go API and must not return. The default panics.
	Fail func(error)
	// Observe sees every REST and GraphQL exchange before the client does.
	Observe func(Exchange)
	// Fill may add to the JSON of a successful REST reply. It must not use the Server.
	Fill func(route string, status int, reply []byte) []byte
}

// Server is one simulated GitHub.
type Server struct {
	// URL is the host's root, such as http://127.0.0.1:4711.
	URL string

	opts     Options
	dir      string
	routes   []route
	http     *http.Server
	closed   chan struct{}
	inFlight sync.RWMutex // held for reading by every request

	mu          sync.Mutex // guards the fields below and all that they reach
	skew        time.Duration
	lastID      int64
	users       map[string]*User // by lower-case login
	tokens      map[string]*token
	apps        []*App
	oauthApps   []*OAuthApp
	repos       []*Repo
	reposByID   map[int64]*Repo
	reposByName map[string]*Repo // by lower-case name, former names included
	attachments map[string]attachment

	traffic traffic
}

// Start serves an empty GitHub on a free loopback port.
func Start(opts Options) (*Server, error) {
	if opts.RateLimit == 0 {
		opts.RateLimit = 5000
	}
	parent, err := filepath.Abs(cmp.Or(opts.Dir, os.TempDir()))
	if err != nil {
		return nil, fmt.Errorf("find the simulator's directory: %w", err)
	}
	dir, err := os.MkdirTemp(parent, "github-")
	if err != nil {
		return nil, fmt.Errorf("make the simulator's directory: %w", err)
	}
	if err := installHook(dir); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(fmt.Errorf("listen on loopback: %w", err), os.RemoveAll(dir))
	}
	s := &Server{
		URL:         "http://" + listener.Addr().String(),
		opts:        opts,
		dir:         dir,
		routes:      restRoutes(),
		closed:      make(chan struct{}),
		lastID:      1 << 32, // beyond 32 bits, as GitHub's ids are
		users:       map[string]*User{},
		tokens:      map[string]*token{},
		reposByID:   map[int64]*Repo{},
		reposByName: map[string]*Repo{},
		attachments: map[string]attachment{},
	}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server, waits for the callbacks of faults to return, and
// removes its files. Call it once.
func (s *Server) Close() error {
	close(s.closed)
	err := s.http.Close()
	s.inFlight.Lock()
	defer s.inFlight.Unlock()
	return errors.Join(err, os.RemoveAll(s.dir))
}

// APIURL returns the root of the REST API, without a final slash.
func (s *Server) APIURL() string { return s.URL + restPrefix }

// GraphQLURL returns the GraphQL endpoint.
func (s *Server) GraphQLURL() string { return s.URL + graphQLPath }

// DaysAgo has things happen in the past, so that they are no news to a daemon.
func (s *Server) DaysAgo(days int, happen func()) {
	span := time.Duration(days) * 24 * time.Hour
	s.Advance(-span)
	defer s.Advance(span)
	happen()
}

// Advance moves the clock that stamps issues, events and comments. Stamps have
// a resolution of one second, so this is how a test makes one act visibly later
// than another.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.skew += d
}

// lock takes the state's lock and returns its release.
func (s *Server) lock() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) now() time.Time {
	return time.Now().Add(s.skew).UTC().Truncate(time.Second)
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) failf(format string, args ...any) {
	err := fmt.Errorf("GitHub simulator: "+format, args...)
	if s.opts.Fail != nil {
		s.opts.Fail(err)
	}
	panic(err)
}
