package scale_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/work"
)

func TestAChangeOfMillionsOfLinesTakesLittleMemory(t *testing.T) {
	t.Parallel()
	const size = 22 << 20
	w := rig.New(t, rig.Options{})
	w.Config.Sandbox.ReadingShell = false
	agent := string(rig.Must(os.ReadFile(w.Config.Claude.Command)))
	writes := fmt.Sprintf("\ncase \"$*\" in *acceptEdits*) yes x | head -c %d >data.txt; esac\nexec ", size)
	if err := os.WriteFile(w.Config.Claude.Command, []byte(strings.Replace(agent, "\nexec ", writes, 1)), 0o755); err != nil {
		t.Fatal(err)
	}
	d, issue := w.Serve(), w.Label("Add the data", "All of it.")
	d.Approve(issue.Number)
	w.AwaitCount("approval_requests WHERE kind = 'change' AND summary LIKE '%115343__ lines%'", 1)
	d.Run("approve", rig.SQL[string](w, "SELECT id::text FROM approval_requests WHERE kind = 'change'")[0])
	it := d.Await(issue.Number, work.PROpen)

	peak := rig.Must(rig.Must(procfs.NewProc(d.PID())).NewStatus()).VmHWM
	t.Log(peak/1e6, "MB")
	atMost(t, "the daemon's peak memory in MB", int(peak/1e6), 150)
	rig.Equal(t, "the lines of the stored patch", strings.Count(d.Run("diff", w.Ref(it.Number)), "+x\n"), size/2)
}
