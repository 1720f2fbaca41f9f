package doctor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/host"
)

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		set       config.Limits
		processes int64
		want      string
	}{
		{config.Limits{}, 4000, "7.5 GiB of memory, 2000 processes and threads, and the disk space that can be spared"},
		{config.Limits{Memory: 9 << 30}, 4000, "sandbox.limits.memory is more than the host can spare"},
		{config.Limits{Disk: 1 << 20}, 4000, "raise sandbox.limits.disk"},
		{config.Limits{}, 200, "give factory more processes"},
		{config.Limits{}, 0, "only its disk space is limited"},
	} {
		if got := fmt.Sprint(verdictOnLimits(c.set, host.Supply{Capacity: 8 << 30}, host.Supply{Capacity: c.processes})); !strings.Contains(got, c.want) {
			t.Errorf("%+v with %d processes: %s", c.set, c.processes, got)
		}
	}
}
