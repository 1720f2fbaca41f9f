package dirs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/atelier-works/factory/internal/work"
)

// Copy makes to, which must not exist, a copy of from with its modes and times.
// The two share blocks where the file system can, and never share a file.
func Copy(ctx context.Context, from, to string) error {
	said := work.Tail{Limit: 2 << 10}
	ctx, cancel := work.OnDisk.Context(ctx, func() int64 { return Measure(from).Bytes })
	defer cancel()
	cmd := exec.CommandContext(ctx, "cp", "-a", from, to)
	cmd.Env, cmd.Stderr = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}, &said
	adaptCopy(cmd)

	// The signal for a dead parent follows the thread that started the child.
	runtime.LockOSThread()
	err := cmd.Run()
	runtime.UnlockOSThread()

	complaint := work.Line(string(said.Bytes()))
	switch short := work.ShortageSaid(string(said.Bytes())); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case short != nil:
		err = short
	case complaint != "":
		err = fmt.Errorf("%w: %s", err, complaint)
	}
	return fmt.Errorf("copy %s: %w", from, err)
}
