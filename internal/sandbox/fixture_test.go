package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestMain(m *testing.M) {
	RunHelper()
	if mode := os.Getenv(daemonVariable); mode != "" {
		actAsDaemon(mode)
	}
	for _, name := range registryVariables() { // they name this machine's mirrors
		os.Unsetenv(name)
	}
	os.Exit(m.Run())
}

// fixture is a made-up installation: a state directory with one worktree.
type fixture struct {
	*Sandbox
	root, state string
	spec        Spec
	internet    *internet
}

// confining returns the modes that confine. On a kernel without Landlock it
// checks instead that asking for Landlock is refused.
func confining(t *testing.T) []string {
	t.Helper()
	if landlockVersion() >= 2 {
		return []string{Bubblewrap, Landlock}
	}
	_, err := Open(t.Context(), Options{Mode: Landlock, TempDir: t.TempDir()})
	wantError(t, err, landlockRemedy)
	return []string{Bubblewrap}
}

func everyMode(t *testing.T) []string {
	t.Helper()
	return append(confining(t), None)
}

func newFixture(tb testing.TB, opts Options) *fixture {
	tb.Helper()
	return newFixtureAt(tb, tb.TempDir(), opts)
}

func newFixtureAt(tb testing.TB, root string, opts Options) *fixture {
	tb.Helper()
	f := &fixture{root: root, state: filepath.Join(root, "state"), internet: &internet{}}
	f.spec = Spec{Dir: f.state + "/worktree", Home: f.state + "/home", Cache: f.state + "/cache"}
	for _, dir := range []string{f.spec.Dir, f.spec.Home, f.spec.Cache} {
		must(tb, os.MkdirAll(dir, 0o700))
	}
	opts.Hidden, opts.TempDir = append(opts.Hidden, f.state), f.state+"/tmp"
	opts.Env = append(opts.Env, "npm_config_globalconfig="+os.DevNull, "PIP_CONFIG_FILE="+os.DevNull) // and so may these files
	var err error
	f.Sandbox, err = Open(tb.Context(), opts)
	must(tb, err)
	f.network = f.internet.network()
	return f
}

type shellResult struct {
	Result
	Output string
}

func (f *fixture) shell(t *testing.T, command string) shellResult {
	t.Helper()
	var output strings.Builder
	spec := f.spec
	spec.Stdout, spec.Stderr = &output, &output
	result, err := f.Shell(t.Context(), spec, command)
	must(t, err)
	return shellResult{result, output.String()}
}

// succeeds runs a command and returns its output.
func (f *fixture) succeeds(t *testing.T, command string) string {
	t.Helper()
	result := f.shell(t, "set -e\n"+command)
	if result.ExitCode != 0 {
		t.Fatalf("%s\nexited with %d:\n%s", command, result.ExitCode, result.Output)
	}
	return strings.TrimSpace(result.Output)
}

func (f *fixture) prints(t *testing.T, command, want string) {
	t.Helper()
	if got := f.succeeds(t, command); got != want {
		t.Errorf("%s\nprinted %q, want %q", command, got, want)
	}
}

func (f *fixture) fails(t *testing.T, command string) {
	t.Helper()
	const notFound = 127
	if result := f.shell(t, command); result.ExitCode == 0 || result.ExitCode == notFound {
		t.Errorf("%s\nexited with %d, want it denied:\n%s", command, result.ExitCode, result.Output)
	}
}

// internet is a made-up resolver and dialer. Whatever is asked of it, it
// connects only to servers that the test started.
type internet struct {
	mu       sync.Mutex
	names    map[string]netip.Addr
	routes   map[string]string
	lookups  []string
	upstream *url.URL
}

// host makes server answer for name, at a made-up address and port.
func (n *internet) host(name, address string, server *httptest.Server) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.names == nil {
		n.names, n.routes = map[string]netip.Addr{}, map[string]string{}
	}
	at := netip.MustParseAddrPort(address)
	n.names[name] = at.Addr()
	n.routes[address] = server.Listener.Addr().String()
	n.routes[endpoint{name, int(at.Port())}.String()] = n.routes[address]
}

// local makes server known at its own address, and returns that.
func (n *internet) local(server *httptest.Server) string {
	address := server.Listener.Addr().String()
	n.host("localhost", address, server)
	n.host("127.0.0.1", address, server)
	return address
}

func (n *internet) network() network {
	return network{
		lookup: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.lookups = append(n.lookups, host)
			if addr, ok := n.names[host]; ok {
				return []netip.Addr{addr}, nil
			}
			return nil, errors.New("no such host")
		},
		dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			n.mu.Lock()
			server, ok := n.routes[address]
			n.mu.Unlock()
			if !ok {
				return nil, errors.New("no route")
			}
			return (&net.Dialer{}).DialContext(ctx, network, server)
		},
		upstream: func(*url.URL) (*url.URL, error) { return n.upstream, nil },
	}
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func saying(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

// onFirstLine returns a writer that calls f once a line has been written to it.
func onFirstLine(t *testing.T, f func()) io.Writer {
	t.Helper()
	r, w := io.Pipe()
	t.Cleanup(func() { w.Close() })
	go func() {
		if _, err := bufio.NewReader(r).ReadString('\n'); err == nil {
			f()
		}
		_, _ = io.Copy(io.Discard, r)
	}()
	return w
}

// write makes an executable file, and its directories.
func write(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o755))
	return path
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}
