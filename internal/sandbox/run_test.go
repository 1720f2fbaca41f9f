package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/atelier-works/factory/internal/testkit"
)

// newMarker returns a time to sleep that tells a test's processes from all others.
func newMarker() string { return fmt.Sprintf("600.%d", rand.Uint64()) }

// processesWith returns the processes that are sleeping for marker.
func processesWith(marker string) []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			args, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline")
			if string(args) == "sleep\x00"+marker+"\x00" {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

// leaveBehind starts two processes in sessions of their own. They hold the
// output pipe, and one is the child of an orphan.
func leaveBehind(marker string) string {
	return fmt.Sprintf(`(setsid sh -c 'setsid sleep %[1]s & exec sleep %[1]s' &)`, marker)
}

func awaitProcesses(t *testing.T, marker string, n int) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint(n, " leftovers"), func() bool { return len(processesWith(marker)) == n })
}

func TestStreamsAndExitCodes(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			var stdout, stderr strings.Builder
			spec := f.spec
			spec.Path, spec.Args = "sh", []string{"-c", "cat; printf third >&2; exit 7"}
			spec.Stdin, spec.Stdout, spec.Stderr = strings.NewReader("input"), &stdout, &stderr
			result, err := f.Run(t.Context(), spec)
			must(t, err)
			if result.ExitCode != 7 || stdout.String() != "input" || stderr.String() != "third" {
				t.Errorf("got %+v, stdout %q, stderr %q", result, &stdout, &stderr)
			}
			f.prints(t, "echo a; echo b >&2; echo c > /dev/stdout", "a\nb\nc")
			if code := f.shell(t, "kill -TERM 0").ExitCode; code != 143 {
				t.Errorf("a command that ended its own group exited with %d", code)
			}
			_, err = f.Run(t.Context(), Spec{Path: "no-such-program"})
			wantError(t, err, "no-such-program", "sandbox.read_paths")
		})
	}
}

func TestLeftoversEndWithTheRun(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f, marker := newFixture(t, Options{Mode: mode}), newMarker()
			stdin, proceed := io.Pipe() // stays open, which must not hold up Run either
			defer proceed.Close()
			f.spec.Stdin = stdin
			done := make(chan error)
			go func() {
				_, err := f.Shell(t.Context(), f.spec, leaveBehind(marker)+"; read")
				done <- err
			}()
			awaitProcesses(t, marker, 2)
			fmt.Fprintln(proceed)
			must(t, <-done)
			if left := processesWith(marker); len(left) > 0 {
				t.Errorf("still running: %v", left)
			}
		})
	}
}

const daemonVariable = "SANDBOX_TEST_DAEMON"

// actAsDaemon runs its first argument in a sandbox, and is there to be killed.
func actAsDaemon(mode string) {
	s, err := Open(context.Background(), Options{Mode: mode})
	if err == nil {
		_, err = s.Shell(context.Background(), Spec{}, os.Args[1])
	}
	panic(err)
}

func TestEverythingEndsWithAKilledDaemon(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			marker := newMarker()
			daemon := exec.CommandContext(t.Context(), os.Args[0], leaveBehind(marker)+"; sleep "+marker)
			daemon.Env = []string{daemonVariable + "=" + mode, "PATH=" + os.Getenv("PATH"), "TMPDIR=" + t.TempDir()}
			daemon.Stderr = os.Stderr
			must(t, daemon.Start())
			awaitProcesses(t, marker, 3)
			must(t, daemon.Process.Kill())
			_ = daemon.Wait()
			awaitProcesses(t, marker, 0)
		})
	}
}

func TestCancelInterruptsAndThenKills(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f, marker := newFixture(t, Options{Mode: mode}), newMarker()
			for _, c := range []struct {
				trap  string
				grace time.Duration
				want  int
			}{
				{"exit 5", time.Hour, 5},
				{"", 10 * time.Millisecond, 137},
			} {
				ctx, cancel := context.WithCancel(t.Context())
				spec := f.spec
				spec.Path, spec.Grace, spec.Stdout = "sh", c.grace, onFirstLine(t, cancel)
				spec.Args = []string{"-c", "trap '" + c.trap + "' INT; setsid sleep " + marker + " & echo ready; while :; do sleep 0.05; done"}
				result, err := f.Run(ctx, spec)
				if !errors.Is(err, context.Canceled) || result.ExitCode != c.want || len(processesWith(marker)) > 0 {
					t.Errorf("trap %q: got %+v and %v, leaving %v", c.trap, result, err, processesWith(marker))
				}
			}
		})
	}
}

func TestRunsSideBySide(t *testing.T) {
	for _, mode := range everyMode(t) {
		t.Run(mode, func(t *testing.T) {
			f := newFixture(t, Options{Mode: mode})
			var runs sync.WaitGroup
			for i := range 8 {
				runs.Go(func() {
					result, err := f.Shell(t.Context(), f.spec, fmt.Sprint("exit ", i))
					if err != nil || result.ExitCode != i {
						t.Errorf("run %d: got %+v and %v", i, result, err)
					}
				})
			}
			runs.Wait()
		})
	}
}
