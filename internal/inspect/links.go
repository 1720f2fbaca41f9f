package inspect

import (
	"path"
	"strings"
)

// links holds the symlinks of a commit: each one's target, by path.
type links map[string]string

// resolve follows a path as a file system would. It is not inside if it leaves
// the repository, enters a .git or never ends.
func (l links) resolve(name string) (resolved string, inside bool) {
	const maxHops = 255
	at, ahead := ".", strings.Split(name, "/")
	for hops := 0; len(ahead) > 0; {
		part := ahead[0]
		ahead = ahead[1:]
		if part == ".." && at == "." || strings.EqualFold(part, ".git") {
			return "", false
		}
		next := path.Join(at, part)
		target, isLink := l.lookUp(next)
		if !isLink {
			at = next
			continue
		}
		if hops++; hops > maxHops || path.IsAbs(target) {
			return "", false
		}
		ahead = append(strings.Split(target, "/"), ahead...)
	}
	return at, true
}

// lookUp also finds a link under another case, as a checkout on macOS would.
func (l links) lookUp(name string) (string, bool) {
	if target, ok := l[name]; ok {
		return target, true
	}
	for other, target := range l {
		// A link named like its target, such as README.md to readme.md, is no loop.
		if strings.EqualFold(other, name) && target != path.Base(name) {
			return target, true
		}
	}
	return "", false
}

// newEscapes returns the links that lead outside and did not in before, or not in the same way.
func (l links) newEscapes(before links) []string {
	var escapes []string
	for name, target := range l {
		if _, inside := l.resolve(name); inside {
			continue
		}
		if _, wasInside := before.resolve(name); wasInside || before[name] != target {
			escapes = append(escapes, name)
		}
	}
	return escapes
}
