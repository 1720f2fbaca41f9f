package setup

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/daemon"
	"github.com/atelier-works/factory/internal/db/embedded"
	"github.com/atelier-works/factory/internal/testkit"
)

// manager stands in for systemd's notification socket.
type manager struct {
	mu    sync.Mutex
	heard string
}

func listenAsSystemd(t *testing.T, w *rig.World) *manager {
	t.Helper()
	path := filepath.Join(testkit.Dir(t), "notify")
	socket := rig.Must(net.ListenUnixgram("unixgram", &net.UnixAddr{Name: path}))
	t.Cleanup(func() { _ = socket.Close() })
	w.Env["NOTIFY_SOCKET"], w.Env["WATCHDOG_USEC"] = path, "1000000"
	m := &manager{}
	go func() {
		buffer := make([]byte, 4096)
		for n, err := socket.Read(buffer); err == nil; n, err = socket.Read(buffer) {
			m.mu.Lock()
			m.heard += string(buffer[:n]) + "\n"
			m.mu.Unlock()
		}
	}()
	return m
}

func (m *manager) count(state string) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Count(m.heard, state+"\n")
}

func (m *manager) await(t *testing.T, state string, times int) {
	t.Helper()
	testkit.Eventually(t, state, func() bool { return m.count(state) >= times })
}

func TestSystemdHearsOfStartAndStopButNotOfADatabaseOutage(t *testing.T) {
	t.Parallel()
	server := rig.Must(embedded.StartScratch(t.Context(), testkit.Dir(t), slog.New(slog.DiscardHandler)))
	t.Cleanup(func() { _ = server.Stop() })
	w := newWorld(t, rig.Options{DatabaseURL: server.URL().Reveal()})
	systemd := listenAsSystemd(t, w)
	host := w.Serve()

	systemd.await(t, "READY=1", 1)
	systemd.await(t, "STATUS=Serving at "+host.API.URL, 1)
	host.Run("items")

	if err := server.Stop(); err != nil {
		t.Fatal(err)
	}
	readiness := rig.Must(http.DefaultClient.Do(rig.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, host.API.URL+"/readyz", nil))))
	defer readiness.Body.Close()
	rig.Equal(t, "/readyz", readiness.StatusCode, http.StatusServiceUnavailable)
	systemd.await(t, "WATCHDOG=1", systemd.count("WATCHDOG=1")+4)
	rig.Equal(t, "early reports of stopping", systemd.count("STOPPING=1"), 0)

	host.Signal(syscall.SIGTERM)
	systemd.await(t, "STOPPING=1", 1)
	host.Kill()
}

func TestStalledSchedulesFailReadinessAndTheWatchdog(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.Options{})
	systemd := listenAsSystemd(t, w)
	host := w.Serve()
	says := func(path, text string) bool {
		response := rig.Must(http.Get(host.API.URL + path))
		defer response.Body.Close()
		return strings.Contains(fmt.Sprintf("%d %s", response.StatusCode, rig.Must(io.ReadAll(response.Body))), text)
	}

	// Somebody has left a transaction open.
	session := rig.Must(pgx.Connect(t.Context(), w.Env["FACTORY_DATABASE_URL"]))
	rig.Must(session.Exec(t.Context(), "BEGIN; SELECT FROM factory.schedules FOR SHARE"))
	testkit.Eventually(t, "/readyz to fail", func() bool { return says("/readyz", "503 schedules have stalled") })
	rig.Equal(t, "the metric", says("/metrics", `factory_stalled{part="schedules"} 1`), true)
	w.AwaitMessage("is not making progress")
	fed, beat := systemd.count("WATCHDOG=1"), rig.SQL[string](w, "SELECT heartbeat_at::text FROM instances")[0]
	w.AwaitCount("instances WHERE heartbeat_at > timestamptz '"+beat+"' + interval '4 seconds'", 1)
	if more := systemd.count("WATCHDOG=1") - fed; more > 1 { // one may have been on its way
		t.Errorf("the watchdog was fed %d times during the stall", more)
	}

	rig.Equal(t, "ending the transaction", session.Close(t.Context()), nil)
	systemd.await(t, "WATCHDOG=1", fed+2)
	w.AwaitMessage("is making progress again")
	rig.Equal(t, "readiness", says("/readyz", "200 ok"), true)
	rig.Equal(t, "notices", w.Count("notices WHERE code = 'instance_stalled'"), 1)
}

func TestTheUnitPassesVerification(t *testing.T) {
	t.Parallel()
	unit := string(rig.Must(os.ReadFile(filepath.Join(testkit.Root(), "configs", "factory.service"))))
	path := filepath.Join(t.TempDir(), "factory.service")
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(unit, "/usr/bin/factory", rig.Binary())), 0o644); err != nil {
		t.Fatal(err)
	}
	// A setting that it cannot read is only a message.
	out, err := exec.CommandContext(t.Context(), "systemd-analyze", "verify", "--man=no", path).CombinedOutput()
	if err != nil || strings.Contains(string(out), "factory.service") {
		t.Errorf("systemd-analyze verify, from the package systemd: %v\n%s", err, out)
	}
}

// The watchdog sends SIGABRT, and the unit does not restart a daemon that exits with 2.
func TestACrashIsNotTakenForAWrongConfig(t *testing.T) {
	t.Parallel()
	d := rig.New(t, rig.Options{}).NewDaemon()
	d.WriteConfig()
	cmd := d.Command(t.Context(), "serve")
	rig.Equal(t, "starting", cmd.Start(), nil)
	testkit.Eventually(t, "the daemon", func() bool { return rig.Must(daemon.StateDir(d.StateDir).Address()) != "" })
	rig.Equal(t, "signalling", cmd.Process.Signal(syscall.SIGABRT), nil)
	rig.Equal(t, "how it ended", fmt.Sprint(cmd.Wait()), "signal: aborted")
}
