//go:build !linux

package daemon

func unmapColdCode() {}
