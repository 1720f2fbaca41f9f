package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/atelier-works/factory/internal/disk"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/host"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/work"
	"github.com/atelier-works/factory/internal/workspace"
)

// image pins a source's image, pulls it and starts the agent in it, as an item would.
func (e *exam) image(ctx context.Context, source *workspace.Source) Verdict {
	if e.spaces.Sandbox == nil {
		return failed(work.Code(source.Settings.Image)+" was not pulled", "mend the sandbox first")
	}
	var err error
	if source.Image, err = e.spaces.PinImage(ctx, source.Settings.Image); err == nil {
		err = e.spaces.ReadyImage(ctx, *source)
	}
	if lasting, ok := errors.AsType[*image.Error](err); ok {
		verdict := failed(lasting.Error(), lasting.Remedy+".")
		verdict.Output = lasting.Output
		return verdict
	} else if err != nil {
		return failedWith(err, "see whether the registry is up and can be reached from here; items wait for it")
	}
	return ok(source.Image.String() + " is unpacked, and the agent runs in it")
}

// images are the daemon's, so that each is pulled once, unless the daemon could not use what this user writes there.
func (d *Doctor) images(scratch string) *image.Store {
	dir := filepath.Join(scratch, "images")
	if state, err := filepath.EvalSymlinks(d.StateDir); err == nil && isOwn(state) {
		dir = filepath.Join(state, filepath.Base(d.ImagesDir)) // sandboxes are given real paths
	}
	return &image.Store{Dir: dir, MaxBytes: func() int64 { return int64(d.Config.Sandbox.CacheSize) }, CheckDisk: func() error {
		supply, err := host.Disk(dir)
		if err == nil && supply.Free < disk.LeastFree { // a daemon may be at work on the same disk
			return gitwt.ErrDiskFull
		}
		return err
	}}
}

func isOwn(dir string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(dir, &stat) == nil && int(stat.Uid) == os.Geteuid()
}
