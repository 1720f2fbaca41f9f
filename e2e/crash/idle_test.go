package crash_test

import (
	"io"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
)

// usage is what a daemon holds.
type usage struct {
	Goroutines, Descriptors, MemoryMiB int
	// ScratchFiles are those of workspaces, worktrees and commands. A mirror grows with its repository.
	ScratchFiles int
}

func measure(d *rig.Daemon) usage {
	d.T.Helper()
	response, err := http.Get(d.API.URL + "/metrics")
	if err != nil {
		d.T.Fatal(err)
	}
	defer response.Body.Close()
	page := rig.Must(io.ReadAll(response.Body))
	gauge := func(name string) int {
		match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(page)
		if match == nil {
			d.T.Fatalf("/metrics lacks %s", name)
		}
		return int(rig.Must(strconv.ParseFloat(string(match[1]), 64)))
	}
	u := usage{Goroutines: gauge("go_goroutines"), Descriptors: gauge("process_open_fds"), MemoryMiB: gauge("process_resident_memory_bytes") >> 20}
	_ = filepath.WalkDir(d.StateDir+"/", func(path string, _ fs.DirEntry, _ error) error { // files vanish meanwhile
		if path = strings.TrimPrefix(path, d.StateDir); strings.Contains(path, "item-") || strings.HasPrefix(path, "/tmp/") {
			u.ScratchFiles++
		}
		return nil
	})
	return u
}

// awaitIdle fails the test unless a daemon comes back to what it held before any work.
func awaitIdle(d *rig.Daemon, idle usage) {
	d.T.Helper()
	// Connections stay in their pools for a minute, and the instance that River elects runs 13 goroutines more.
	const pooled = 20
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(250 * time.Millisecond) {
		now := measure(d)
		if now.Goroutines <= idle.Goroutines+pooled && now.Descriptors <= idle.Descriptors+pooled &&
			now.ScratchFiles <= idle.ScratchFiles && d.Children() == 0 {
			d.T.Logf("figure: idle before %+v, and after %+v", idle, now)
			return
		}
		if time.Now().After(deadline) {
			d.T.Errorf("a daemon holds %+v and %d children, where an idle one holds %+v", now, d.Children(), idle)
			return
		}
	}
}
