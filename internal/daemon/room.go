package daemon

import (
	"context"
	"fmt"
	"time"

	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

func (d *Daemon) reserve() disk.Reserve {
	reserve := disk.Reserve{Dir: string(d.StateDir), PartBytes: 1 << 20}
	if d.Secrets.DatabaseURL.IsZero() {
		reserve.PartBytes = 32 << 20 // two segments of the private database's log
	}
	return reserve
}

// makeRoom lets a daemon start on a full disk. If nothing that it can delete is enough, it waits for room.
func (d *Daemon) makeRoom(ctx context.Context) error {
	need := disk.NeedOf(string(d.StateDir), disk.LeastFree)
	if need.Missing() <= 0 {
		return nil
	}
	reserve := d.reserve()
	err := reserve.ReleaseIfNeeded()
	var store *gitwt.Store
	if err == nil {
		store, err = gitwt.NewStore(d.StateDir.path(gitDir))
	}
	if err == nil {
		spaces := workspace.Spaces{
			Git: store, Dir: d.StateDir.path(spacesDir), CacheDir: d.StateDir.path(cacheDir), Images: &image.Store{Dir: d.StateDir.path(imagesDir)},
		}
		err = spaces.FreeCaches(need)
	}
	if err != nil {
		d.Log.Warn("Could not free all the caches", "error", err)
	}
	toStart := disk.NeedOf(string(d.StateDir), reserve.PartBytes)
	if toStart.Missing() > 0 {
		d.Log.Error("The disk is too full for factory to start",
			"next", fmt.Sprintf("It waits until %s has %d MB free.", d.StateDir, reserve.PartBytes>>20))
	}
	for toStart.Missing() > 0 {
		if err := work.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
	return nil
}
