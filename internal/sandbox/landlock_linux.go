package sandbox

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// landlockVersion is 0 where the kernel has no Landlock.
func landlockVersion() int {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// startUnderLandlock calls start on a confined thread that ends straight after.
// The command inherits the confinement while the helper stays outside it, where
// the command cannot signal it.
func startUnderLandlock(rules []landlockRule, start func() (int, error)) (pid int, err error) {
	onSpareThread(func() {
		if err = confineThread(rules); err == nil {
			pid, err = start()
		}
	})
	return pid, err
}

// onSpareThread runs f on a thread that ends with it.
func onSpareThread(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			f()
			return
		}
		// The main thread never ends. Holding it forces the next try onto another.
		defer runtime.UnlockOSThread()
		onSpareThread(f)
	}()
	<-done
}

func confineThread(rules []landlockRule) error {
	// No port rules: they would block a test suite's own servers.
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS, Scoped: landlock.V9.Scoped}
	var granted []landlock.Rule
	for _, rule := range rules {
		granted = append(granted, rule.grant().IgnoreIfMissing())
	}
	ruleset, flags, err := config.BestEffort().NewRulesetFD(granted...)
	if err != nil {
		return err
	}
	if ruleset < 0 {
		return errors.New("the kernel would enforce no Landlock rule")
	}
	defer unix.Close(ruleset)

	// With no_new_privs set, not even root regains capabilities by exec.
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	return ll.LandlockRestrictSelf(ruleset, flags)
}

func (r landlockRule) grant() landlock.FSRule {
	switch {
	case r.ListOnly:
		return landlock.PathAccess(ll.AccessFSReadDir, r.Path)
	case r.Access == writable && r.IsDir:
		return landlock.RWDirs(r.Path).WithRefer().WithResolveUnix()
	case r.Access == writable:
		return landlock.RWFiles(r.Path).WithIoctlDev()
	case r.IsDir:
		return landlock.RODirs(r.Path)
	default:
		return landlock.ROFiles(r.Path)
	}
}
