package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheCachesHaveOneUserAtATime(t *testing.T) {
	t.Parallel()
	state := StateDir(filepath.Join(t.TempDir(), "state"))
	d := &Daemon{Options: Options{StateDir: state, Log: slog.New(slog.DiscardHandler)}}
	stopped, stop := context.WithCancel(t.Context())
	stop()

	caches, err := state.lend()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := state.lend(); !strings.Contains(fmt.Sprint(err), "another `factory doctor`") {
		t.Errorf("a second doctor got %v", err)
	}
	if err := d.takeStateDir(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("a daemon did not wait for the doctor: %v", err)
	}
	defer d.Close()
	if err := errors.Join(caches.Loan.Close(), d.awaitLoan(t.Context())); err != nil {
		t.Fatal(err)
	}
	if _, err := state.lend(); !strings.Contains(fmt.Sprint(err), "a daemon is using") {
		t.Errorf("beside a daemon, a doctor got %v", err)
	}
}

func TestADoctorWritesOnlyWhereItsUserOwnsTheDirectory(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	if os.Geteuid() == 0 { // so that root is a stranger here, whoever runs the test
		if err := os.Chown(home, 12345, -1); err != nil {
			t.Fatal(err)
		}
	}
	if mayWriteAs(0, home) || mayWriteAs(0, filepath.Join(home, "not", "yet")) || mayWriteAs(54321, home) {
		t.Error("a stranger may write there")
	}
	if !mayWriteAs(os.Geteuid(), t.TempDir()) || !mayWriteAs(os.Geteuid(), filepath.Join(t.TempDir(), "not", "yet")) {
		t.Error("the owner may not write there")
	}
}
