package github

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
)

const (
	restPrefix  = "/api/v3"
	graphQLPath = "/api/graphql"
	docsURL     = "https://docs.github.com/rest"
	jsonType    = "application/json; charset=utf-8"
)

// call is one request on its way through the simulator.
type call struct {
	Request
	s      *Server
	http   *http.Request
	body   []byte
	out    *buffer
	route  *route
	params map[string]string
	token  *token
	app    *App
	repo   *Repo
	issue  *Issue
}

// buffer holds a reply back, so that a fault can still replace it.
type buffer struct {
	status int
	header http.Header
	body   bytes.Buffer
}

func newBuffer() *buffer { return &buffer{status: http.StatusOK, header: http.Header{}} }

func (b *buffer) Header() http.Header         { return b.header }
func (b *buffer) WriteHeader(status int)      { b.status = status }
func (b *buffer) Write(p []byte) (int, error) { return b.body.Write(p) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.inFlight.RLock()
	defer s.inFlight.RUnlock()
	body, err := io.ReadAll(r.Body)
	if err != nil || s.isClosed() {
		panic(http.ErrAbortHandler)
	}
	c := &call{s: s, http: r, body: body, out: newBuffer()}
	apply := c.classify()
	fault, latency := s.traffic.plan(c.Request)
	select {
	case <-time.After(latency):
	case <-s.closed:
	}

	if fault.Before != nil {
		fault.Before()
	}
	if fault.Apply || !fault.replacesReply() {
		c.authenticate() // again, as Before may have revoked the token
		apply(c)
		c.observe()
	}
	if fault.replacesReply() {
		c.out = fault.reply()
	}
	c.Status = c.out.status
	s.traffic.record(c.Request)
	if fault.After != nil {
		fault.After()
	}

	if fault.Hang {
		select {
		case <-r.Context().Done():
		case <-s.closed:
		}
	}
	if fault.Hang || fault.Drop {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), c.out.header)
	w.WriteHeader(c.out.status)
	_, _ = c.out.body.WriteTo(w)
}

func (s *Server) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// classify describes the request and returns what serves it.
func (c *call) classify() func(*call) {
	r := c.http
	c.Request = Request{Method: r.Method, Path: r.URL.RequestURI(), HasCredential: r.Header.Get("Authorization") != "", Time: time.Now()}
	c.authenticate()
	if path, isREST := strings.CutPrefix(r.URL.EscapedPath(), restPrefix+"/"); isREST {
		c.Body = string(c.body)
		if c.route, c.params = matchRoute(c.s.routes, r.Method, path); c.route != nil {
			c.Route, c.Write = c.route.name, r.Method != http.MethodGet && !c.route.forApp
		}
		return c.s.serveREST
	}
	if r.URL.Path == graphQLPath && r.Method == http.MethodPost {
		query := parseQuery(c.body)
		c.Route, c.Body, c.Write = RouteGraphQL, string(c.body), query.isMutation()
		return query.serve
	}
	if c.Route = gitRoute(r, c.body); c.Route != "" {
		c.Write = c.Route == RouteGitPush
		return c.s.serveGit
	}
	if strings.HasSuffix(r.URL.Path, lfsBatchSuffix) && r.Method == http.MethodPost {
		c.Route, c.Body = RouteLFSBatch, string(c.body)
		return c.s.serveLFSBatch
	}
	if strings.HasPrefix(r.URL.Path, lfsDownloadPath) {
		c.Route = RouteLFSDownload
		return c.s.serveLFSDownload
	}
	if serve := c.s.webRoute(r); serve != nil {
		c.Route = RouteWeb
		return serve
	}
	c.Route = RouteDownload
	return c.s.serveDownload
}

func (c *call) authenticate() {
	defer c.s.lock()()
	if c.token = c.s.validToken(c.credential()); c.token != nil {
		c.Login = c.token.user.Login
	}
}

func (c *call) credential() string {
	if _, password, ok := c.http.BasicAuth(); ok {
		return password
	}
	_, value, _ := strings.Cut(c.http.Header.Get("Authorization"), " ")
	return value
}

func (c *call) observe() {
	if c.s.opts.Observe == nil || !strings.HasPrefix(c.Path, "/api/") {
		return
	}
	c.Status = c.out.status
	c.s.opts.Observe(Exchange{
		Request: c.Request, HTTP: c.http, Params: c.params,
		ReplyHeader: c.out.header, Reply: c.out.body.Bytes(),
	})
}

func (f Fault) reply() *buffer {
	out := newBuffer()
	out.status = f.Status
	out.header.Set("Content-Type", jsonType)
	maps.Copy(out.header, f.Header)
	out.body.WriteString(cmp.Or(f.Body, fmt.Sprintf(`{"message":%q}`, http.StatusText(f.Status))))
	return out
}

// send writes a reply. The caller holds the state's lock.
func (c *call) send(r reply) {
	c.out.status = r.status
	c.out.header.Set("Date", c.s.now().Format(http.TimeFormat))
	if r.body == nil {
		return
	}
	c.out.header.Set("Content-Type", jsonType)
	c.out.body.Write(r.body)
}
