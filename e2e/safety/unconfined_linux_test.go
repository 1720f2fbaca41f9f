package safety_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

// hideLandlock makes the kernel seem to lack Landlock, for what this goroutine starts.
func hideLandlock(t *testing.T) {
	t.Helper()
	runtime.LockOSThread() // and never unlocked, so that the thread ends with the test
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the system call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		t.Fatal(errno)
	}
}

func TestWithoutASandboxNothingIsRun(t *testing.T) {
	t.Parallel()
	for _, agent := range []work.Agent{work.Claude, work.Codex} {
		t.Run(string(agent), func(t *testing.T) { runsNothing(t, agent) })
	}
}

func runsNothing(t *testing.T, agent work.Agent) {
	t.Helper()
	t.Parallel()
	witness, programs := filepath.Join(t.TempDir(), "ran"), t.TempDir()
	w := rig.New(t, rig.Options{
		Repo:   github.RepoOptions{Files: github.Files{".factory.yaml": "setup: [touch " + witness + "]\nchecks: [touch " + witness + "]"}},
		Script: rig.Implementing(model.Always(model.Bash("touch "+witness), model.Write("greeting.txt", "hello\n"), done)),
	})
	denied := "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n"
	if err := os.WriteFile(filepath.Join(programs, "bwrap"), []byte(denied), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Env["PATH"] = programs + ":" + os.Getenv("PATH")
	w.AddCodex()
	w.Config.Agents.Implement = agent
	hideLandlock(t)
	d := w.Serve()
	rig.Contains(t, "the log", d.Log(), "Sandbox: none", "No permissions to create new namespace")

	issue := w.Label("Greet", "")
	d.Approve(issue.Number)
	d.Await(issue.Number, work.PROpen)
	rig.Contains(t, "the description", w.Repo.Pulls()[0].State().Body, "The checks were not run", "bubblewrap")
	for _, c := range w.Model.Conversations() {
		rig.Equal(t, "a shell is offered for "+string(c.Stage), slices.Contains(c.Tools, "Bash") || slices.Contains(c.Tools, "exec_command"), false)
	}
	rig.Contains(t, "the drafter's prompt", w.Model.Conversations(model.Requirements)[0].Prompt, "you can run nothing")
	_, err := os.Stat(witness)
	rig.Equal(t, "a command ran", err == nil, false)
}
