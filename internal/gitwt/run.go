package gitwt

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/secret"
)

const (
	maxOutput = 64 << 20
	maxStderr = 8 << 10
)

// Remote is where a repository lives at the moment, and the way in.
type Remote struct {
	RepoID int64
	URL    string       // http or https, without credentials
	Token  secret.Value // zero for anonymous access
}

// command is one git process.
type command struct {
	args     []string
	stdin    []byte
	env      []string
	dir      string
	limit    int     // of the output, in bytes; maxOutput if zero
	excludes string  // a file of further patterns to ignore
	remote   *Remote // only with one can git use the network
}

type setting struct{ key, value string }

// environment is all that git learns of the daemon's surroundings.
func environment() []string {
	env := []string{
		"LC_ALL=C", "HOME=" + os.DevNull,
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1",
		"GIT_DEFAULT_REF_FORMAT=files",
	}
	for _, name := range []string{
		"PATH", "TMPDIR", "GIT_EXEC_PATH",
		"http_proxy", "https_proxy", "all_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
	} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// Go honours SSL_CERT_FILE, and git must trust what the API client trusts.
	if file := os.Getenv("SSL_CERT_FILE"); file != "" && os.Getenv("GIT_SSL_CAINFO") == "" {
		env = append(env, "GIT_SSL_CAINFO="+file)
	}
	return env
}

// settings returns git's configuration as environment variables, the one
// channel that is neither an argument nor a file.
func (s *Store) settings(c command) []string {
	all := []setting{
		{"core.hooksPath", os.DevNull}, {"core.fsmonitor", "false"},
		{"core.attributesFile", os.DevNull}, {"core.excludesFile", cmp.Or(c.excludes, os.DevNull)},
		{"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"submodule.recurse", "false"}, {"protocol.allow", "never"},
		// A pack arrives whole or not at all, so a commit that is present is complete.
		{"transfer.unpackLimit", "1"},
	}
	if c.remote != nil {
		all = append(all,
			setting{"protocol.http.allow", "always"}, setting{"protocol.https.allow", "always"},
			// Git would send the header below to wherever a redirect points.
			setting{"http.followRedirects", "false"},
			setting{"http.lowSpeedLimit", "1"},
			setting{"http.lowSpeedTime", strconv.Itoa(int(s.stall.Seconds()))})
		if !c.remote.Token.IsZero() {
			basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + c.remote.Token.Reveal()))
			all = append(all, setting{"http.extraHeader", "Authorization: Basic " + basic})
		}
	}
	env := []string{"GIT_CONFIG_COUNT=" + strconv.Itoa(len(all))}
	for i, one := range all {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, one.key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, one.value))
	}
	return env
}

// run runs git on gitDir. It returns the output even with an error, which is
// ErrTooLarge when the output was cut at the limit.
func (s *Store) run(ctx context.Context, gitDir string, c command) ([]byte, error) {
	var masker secret.Masker
	if c.remote != nil {
		if err := c.remote.check(); err != nil {
			return nil, err
		}
		masker.Add(c.remote.Token)
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	stdout := &cappedBuffer{limit: cmp.Or(c.limit, maxOutput), onFull: stop}
	stderr := &cappedBuffer{limit: maxStderr, onFull: func() {}}

	cmd := exec.CommandContext(running, s.program, append([]string{"--git-dir=" + gitDir}, c.args...)...)
	cmd.Dir = cmp.Or(c.dir, s.root)
	cmd.Env = slices.Concat(s.env, s.settings(c), c.env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(c.stdin), stdout, stderr
	tether(cmd, c.remote != nil)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Minute

	// The signal for a dead parent follows the thread that started the child.
	runtime.LockOSThread()
	err := cmd.Run()
	runtime.UnlockOSThread()

	verb := c.args[0]
	exit, ended := errors.AsType[*exec.ExitError](err)
	switch {
	case stdout.full:
		return stdout.data, fmt.Errorf("%w: git %s gave over %d bytes", ErrTooLarge, verb, stdout.limit)
	case err == nil:
		return stdout.data, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s: %w", verb, ctx.Err())
	case !ended:
		return nil, fileError("start git "+verb, err)
	}
	said := masker.Mask(strings.ToValidUTF8(string(stderr.data), "?"))
	return stdout.data, &gitError{verb: verb, code: exit.ExitCode(), stderr: said, kind: classify(said, c.remote)}
}

func (r *Remote) check() error {
	address, err := url.Parse(r.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return errors.New("a remote's URL must be http or https and hold no credentials")
	}
	return nil
}

// cappedBuffer keeps the first limit bytes written to it.
type cappedBuffer struct {
	data   []byte
	limit  int
	full   bool
	onFull func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - len(b.data)
	b.data = append(b.data, p[:min(room, len(p))]...)
	if len(p) > room {
		b.full = true
		b.onFull()
	}
	return len(p), nil
}

// records splits output whose every record ends with a NUL.
func records(out []byte) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

// joinRecords is the reverse of records.
func joinRecords(all []string) []byte {
	return []byte(strings.Join(all, "\x00") + "\x00")
}

func trimmed(out []byte, err error) (string, error) {
	return strings.TrimSpace(string(out)), err
}

// The lengths of a SHA in git's two object formats.
const (
	sha1Length   = 40
	sha256Length = 64
)

// checkSHAs keeps options and revision expressions out of git's arguments.
func checkSHAs(shas ...string) error {
	for _, sha := range shas {
		if len(sha) != sha1Length && len(sha) != sha256Length || strings.Trim(sha, "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a full commit SHA", sha)
		}
	}
	return nil
}

// checkBranch applies git's rules for the name of a ref.
func checkBranch(name string) error {
	control := func(r rune) bool { return r <= ' ' || r == 0x7f }
	if strings.ContainsFunc(name, control) || strings.ContainsAny(name, `~^:?*[\`) || strings.HasSuffix(name, ".") ||
		containsAny("/"+name+"/", "//", "/.", "..", ".lock/", "@{") {
		return fmt.Errorf("%q is not a valid branch name", name)
	}
	return nil
}
