package disk_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/flow/flowtest"
	"github.com/atelier-works/factory/internal/notify"
)

func TestAFullDiskIsFreedAndAnnouncedWithoutTheDatabase(t *testing.T) {
	t.Parallel()
	i, dir := flowtest.New(t), filepath.Join(t.TempDir(), "state")
	i.Check(os.Symlink("/proc", dir)) // a file system with no free blocks
	var log strings.Builder
	notifier := notify.New(i.DB, i.Engine, i.Current, slog.New(slog.NewTextHandler(&log, nil)))
	var dire []bool
	monitor := &disk.Monitor{DB: i.DB, Engine: i.Engine, Notifier: notifier, Host: "host", Dir: dir, Free: func(_ context.Context, need disk.Need) error {
		dire = append(dire, need.Dire)
		return nil
	}}
	i.DB.Close()
	for range 3 {
		i.Check(monitor.Watch(t.Context()))
	}
	if said := strings.Count(log.String(), "The disk of host is full"); said != 1 || len(dire) != 3 || dire[0] || !dire[1] {
		t.Errorf("it was said %d times, and the needs were dire: %v", said, dire)
	}
}
