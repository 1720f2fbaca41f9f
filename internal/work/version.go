package work

import (
	"fmt"
	"regexp"
	"slices"
)

// Version is a program's version, such as 2.39.0.
type Version string

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// VersionIn returns the first version that a program printed, or none.
func VersionIn(output string) Version { return Version(versionNumber.FindString(output)) }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v.parts(), other.parts()) < 0 }

func (v Version) parts() []int {
	n := make([]int, 3)
	_, _ = fmt.Sscanf(string(v), "%d.%d.%d", &n[0], &n[1], &n[2]) // what is no version counts as the oldest
	return n
}
