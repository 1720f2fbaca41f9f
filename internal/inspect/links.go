package inspect

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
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
	slices.Sort(escapes)
	return escapes
}

func escapingLinks(ctx context.Context, mirror *gitwt.Mirror, base string, after links) ([]Finding, error) {
	if len(after) == 0 {
		return nil, nil
	}
	before, err := mirror.Symlinks(ctx, base)
	if err != nil {
		return nil, err
	}
	var found []Finding
	for _, name := range after.newEscapes(before) {
		detail := "a symlink that leads out of the repository, into .git or in a circle; point it at a file inside, or remove it"
		found = append(found, Finding{Path: name, Detail: detail})
	}
	return found, nil
}
