package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// helperPatience bounds the wait for a helper that was stopped or killed, which
// a command can do only where signals are not guarded.
const helperPatience = 30 * time.Second

// Run runs a command and returns once every process that it started is gone.
// A command that exits with a failure is a Result, not an error. When ctx ends,
// the command gets SIGINT and then Grace to exit, and Run returns the Result
// together with ctx's error. One that meets a limit is killed, and its Result says so.
func (s *Sandbox) Run(ctx context.Context, spec Spec) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{ExitCode: -1}, err
	}
	r, err := s.prepare(spec)
	if err != nil {
		return Result{ExitCode: -1}, fmt.Errorf("preparing the sandbox: %w", err)
	}
	defer r.scratch.remove()
	if spec.OnEnv != nil {
		spec.OnEnv(r.plan.Env)
	}

	end, err := r.execute(ctx)
	result := Result{ExitCode: end.ExitCode, Strain: r.watch.conclude(end, end.ExitCode != 0 && ctx.Err() == nil)}
	result.Missed = r.egress.close()
	if result.Exceeded != nil {
		s.tally.add(*result.Exceeded)
	}
	if ctx.Err() != nil {
		return result, ctx.Err()
	}
	switch {
	case result.Exceeded != nil: // the helper may have died of it too
		return result, nil
	case err != nil && result.Starved != nil:
		return result, fmt.Errorf("%w: %w", result.Starved, err)
	}
	return result, err
}

// run is a Spec made ready for one mode.
type run struct {
	spec    Spec
	scratch *scratch
	egress  *egress
	watch   *watch
	plan    plan
	helper  []string // the command line that starts the helper
	entered bool     // the helper answered, so what is on stderr is the command's
}

func (s *Sandbox) prepare(spec Spec) (_ *run, err error) {
	r := &run{}
	if r.scratch, err = newScratch(s.tempDir); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.scratch.remove()
		}
	}()
	if r.spec, err = r.scratch.complete(spec); err != nil {
		return nil, err
	}
	if r.egress, err = s.newEgress(r.spec); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			r.egress.close()
		}
	}()
	system, err := s.systemOf(spec.Image)
	if err != nil {
		return nil, err
	}
	files, err := system.view.forRun(r.spec)
	if err != nil {
		return nil, err
	}
	settleIn(r.spec.Home, system.tools.versions)
	inside := s.Inside(r.spec)
	r.plan = plan{Path: spec.Path, Args: spec.Args, Dir: inside.Dir}
	r.helper = []string{s.executable, helperFlag}

	tmp := r.scratch.tmp()
	switch s.mode {
	case Bubblewrap:
		imageEnv, err := s.underBubblewrap(r, files, inside)
		if err != nil {
			return nil, err
		}
		system.env, tmp = slices.Concat(system.env, imageEnv), "/tmp"
	case Landlock:
		if r.plan.Landlock, err = landlockRules(files, tmp); err != nil {
			return nil, err
		}
	}
	hook, err := system.tools.pyenvHook(r.scratch, tmp)
	if err != nil {
		return nil, err
	}
	proxy, err := s.connectTools(r, inside, tmp)
	if err != nil {
		return nil, err
	}
	own := spec.Image.addOptions(slices.Concat(hook, runEnv(system.env, inside, tmp), proxy))
	if r.plan.Env, err = mergeEnv(system.env, own, spec.Env); err != nil {
		return nil, err
	}
	r.watch, err = s.newWatch(r)
	return r, err
}

func (r *run) execute(ctx context.Context) (report, error) {
	// Bubblewrap dies with the thread that started it, not with the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	complaints := &work.Tail{Limit: 2 << 10}
	cmd, control, err := r.start(complaints)
	if err != nil {
		return report{ExitCode: -1}, fmt.Errorf("starting the sandbox: %w", err)
	}
	defer control.Close()

	_ = json.NewEncoder(control).Encode(r.plan) // a helper that is gone shows below
	over := make(chan struct{})
	var watching sync.WaitGroup
	defer watching.Wait()
	defer close(over)
	atLimit := make(chan struct{})
	watching.Go(func() { r.watch.keep(cmd.Process.Pid, over, sync.OnceFunc(func() { close(atLimit) })) })
	go r.stopWhenDone(ctx, atLimit, over, control, cmd.Process)

	end, err := r.follow(control)
	_ = control.CloseWrite()
	waitErr := cmd.Wait()
	var exit *exec.ExitError
	complaint, lost := strings.TrimSpace(string(complaints.Bytes())), report{ExitCode: -1}
	switch short := work.ShortageSaid(complaint); {
	case err != nil && short != nil && !r.entered:
		return lost, fmt.Errorf("starting the sandbox: %w (%s)", short, complaint)
	case err != nil && complaint != "" && !r.entered:
		return lost, fmt.Errorf("starting the sandbox: %s", complaint)
	case err != nil:
		return lost, fmt.Errorf("the sandbox ended before its command did (%s): %w", cmd.ProcessState, err)
	case end.Short != nil:
		return lost, fmt.Errorf("%w (%s)", end.Short, end.Error)
	case end.Error != "":
		return lost, errors.New(end.Error)
	case waitErr != nil && !errors.As(waitErr, &exit):
		return end, fmt.Errorf("passing on the output of %s: %w", r.spec.Path, waitErr)
	}
	return end, nil
}

func (r *run) start(complaints io.Writer) (*exec.Cmd, *net.UnixConn, error) {
	control, theirs, err := socketPair()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()

	cmd := exec.Command(r.helper[0], r.helper[1:]...)
	// Nothing else, since a repository's LD_PRELOAD must not run before the walls are up.
	// The helper allocates little after its start, a fifth of which would go to collecting garbage.
	cmd.Env = []string{"GOGC=400"}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{theirs}                  // as controlDescriptor
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal and its Ctrl-C
	cmd.WaitDelay = helperPatience
	cmd.Stdout, cmd.Stderr = r.spec.Stdout, complaints
	if r.spec.Stderr != nil {
		cmd.Stderr = io.MultiWriter(r.spec.Stderr, complaints)
		if reflect.ValueOf(r.spec.Stderr).Comparable() && r.spec.Stdout == r.spec.Stderr {
			cmd.Stdout = cmd.Stderr // one pipe keeps the order
		}
	}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		control.Close()
		return nil, nil, err
	}
	// Not cmd.Stdin: Wait would wait for a reader that blocks.
	go func() {
		defer stdin.Close()
		if r.spec.Stdin != nil {
			_, _ = io.Copy(stdin, r.spec.Stdin) // the command need not read it all
		}
	}()
	return cmd, control, nil
}

// follow serves the helper's listeners and waits for its report.
func (r *run) follow(control *net.UnixConn) (report, error) {
	listeners, err := receiveListeners(control, len(r.plan.Listen))
	if err != nil {
		return report{}, err
	}
	r.entered = true
	r.egress.serve(listeners)
	var end report
	err = json.NewDecoder(control).Decode(&end)
	return end, err
}

func (r *run) stopWhenDone(ctx context.Context, atLimit, over <-chan struct{}, control *net.UnixConn, helper *os.Process) {
	outlasts := func(d time.Duration) bool {
		select {
		case <-over:
			return false
		case <-time.After(d):
			return true
		}
	}
	select {
	case <-over:
		return
	case <-atLimit:
	case <-ctx.Done():
		if _ = json.NewEncoder(control).Encode(interrupt{}); !outlasts(r.spec.Grace) {
			return
		}
	}
	_ = control.CloseWrite()
	if outlasts(helperPatience) {
		_ = helper.Kill()
	}
}
