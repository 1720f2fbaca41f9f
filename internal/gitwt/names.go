package gitwt

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The lengths of a SHA in git's two object formats.
const (
	sha1Length   = 40
	sha256Length = 64
)

// checkSHAs keeps options and revision expressions out of git's arguments.
func checkSHAs(shas ...string) error {
	for _, sha := range shas {
		if len(sha) != sha1Length && len(sha) != sha256Length || strings.Trim(sha, "0123456789abcdef") != "" {
			return fmt.Errorf("%q is not a full commit SHA", sha)
		}
	}
	return nil
}

// checkBranch applies git's rules for the name of a ref.
func checkBranch(name string) error {
	control := func(r rune) bool { return r <= ' ' || r == 0x7f }
	if strings.ContainsFunc(name, control) || strings.ContainsAny(name, `~^:?*[\`) || strings.HasSuffix(name, ".") ||
		containsAny("/"+name+"/", "//", "/.", "..", ".lock/", "@{") {
		return fmt.Errorf("%q is not a valid branch name", name)
	}
	return nil
}

func checkTreeName(name string) error {
	if !filepath.IsLocal(name) || name == "." || strings.ContainsAny(name, "/\n") {
		return fmt.Errorf("%q cannot name a tree: use a plain file name", name)
	}
	return nil
}
