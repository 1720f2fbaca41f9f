package host_test

import (
	"maps"
	"os"
	"testing"
	"testing/fstest"

	"github.com/atelier-works/factory/internal/host"
)

func TestTheTightestCeilingCounts(t *testing.T) {
	machine := map[string]string{
		"proc/meminfo": "MemTotal: 900 kB\nMemAvailable: 600 kB\nSwapTotal: 100 kB\nSwapFree: 100 kB\n", "proc/vmstat": "oom_kill 9\n",
		"proc/loadavg": "0.1 0.2 0.3 2/300 77\n", "proc/sys/kernel/threads-max": "9000\n", "proc/sys/kernel/pid_max": "5000\n",
	}
	for name, c := range map[string]struct {
		files             map[string]string
		memory, processes host.Supply
		kills             int64
	}{
		"no control group": {nil, host.Supply{Capacity: 1000 << 10, Free: 700 << 10}, host.Supply{Capacity: 5000, Free: 4700}, 9},
		"a service in a slice": {map[string]string{
			"proc/self/cgroup":                      "0::/slice/unit\n",
			"sys/fs/cgroup/slice/unit/memory.max":   "max\n",
			"sys/fs/cgroup/slice/unit/pids.max":     "400\n",
			"sys/fs/cgroup/slice/unit/pids.current": "50\n", "sys/fs/cgroup/slice/unit/memory.events": "oom 5\noom_kill 2\n",
			"sys/fs/cgroup/slice/pids.max": "1000\n", "sys/fs/cgroup/slice/pids.current": "900\n",
			"sys/fs/cgroup/slice/memory.max": "5000\n", "sys/fs/cgroup/slice/memory.current": "4000\n",
			"sys/fs/cgroup/slice/memory.stat": "anon 1000\nactive_file 1000\ninactive_file 2000\n",
		}, host.Supply{Capacity: 5000, Free: 4000}, host.Supply{Capacity: 400, Free: 100}, 2},
		"a container under version 1": {map[string]string{
			"proc/self/cgroup":            "8:pids:/docker/1\n4:memory:/docker/1\n0::/\n",
			"sys/fs/cgroup/pids/pids.max": "256\n", "sys/fs/cgroup/pids/pids.current": "56\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "5000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "4000\n",
			"sys/fs/cgroup/memory/memory.stat":        "inactive_file 1\ntotal_inactive_file 500\n",
			"sys/fs/cgroup/memory/memory.oom_control": "oom_kill_disable 0\noom_kill 1\n",
		}, host.Supply{Capacity: 5000, Free: 1500}, host.Supply{Capacity: 256, Free: 200}, 1},
	} {
		texts, files, root := maps.Clone(machine), fstest.MapFS{}, t.TempDir()
		maps.Copy(texts, c.files)
		for name, text := range texts {
			files[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if err := os.CopyFS(root, files); err != nil {
			t.Fatal(err)
		}
		system := host.System(root)
		if memory, processes, kills := system.Memory(), system.Processes(nil), system.OOMKills(); memory != c.memory || processes != c.processes || kills != c.kills {
			t.Errorf("%s: memory %+v, processes %+v, %d kills", name, memory, processes, kills)
		}
	}
}
