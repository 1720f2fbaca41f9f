//go:build !linux

package dirs

import "os/exec"

func adaptCopy(*exec.Cmd) {}
