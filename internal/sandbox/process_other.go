//go:build !linux

package sandbox

import "errors"

const (
	descriptorDir = "/dev/fd"
	maxrssBytes   = 1
)

// Other systems have no way to adopt orphans, so there a run ends only the
// command's process group.

func shieldProcess() error { return nil }
func adoptOrphans() error  { return nil }
func volunteerForOOM()     {}
func killChildren()        {}

func landlockVersion() int { return 0 }

func startUnderLandlock([]landlockRule, func() (int, error)) (int, error) {
	return 0, errors.ErrUnsupported
}
