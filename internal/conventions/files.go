package conventions

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/gitwt"
)

// What is read is stored with a step's result, so it is bounded.
const (
	maxReadBytes   = 1 << 20
	maxReadFiles   = 300
	maxImportDepth = 5
)

// File is one file of conventions.
type File struct {
	Path string `json:"path"`
	// Scope holds the globs of the files that it is about. Without any it is about all.
	Scope []string `json:"scope,omitempty"`
	Text  string   `json:"text,omitempty"`
	// Unread marks a file that is only named: there was no room for it, or imports went too deep.
	Unread bool `json:"unread,omitempty"`
}

// Files reads the conventions: those of the top directory first, and each import after the file that names it.
func (c *Commit) Files(ctx context.Context) ([]File, error) {
	var found []place
	for _, name := range c.paths {
		if p, ok := placeOf(name); ok {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b place) int {
		return cmp.Or(strings.Count(a.dir, "/")-strings.Count(b.dir, "/"), strings.Compare(a.dir, b.dir), a.rank-b.rank)
	})
	r := reader{Commit: c, texts: map[string]string{}}
	for _, p := range found {
		text, _, err := r.read(ctx, p.path)
		if err != nil {
			return nil, err
		}
		if err := r.add(ctx, p.path, p.scope(text), 0); err != nil {
			return nil, err
		}
	}
	return r.found, nil
}

// place is where a file of conventions stands.
type place struct {
	path string
	dir  string // that it governs: empty, or with a slash at its end
	rank int    // among the files of that directory
}

// The order of a directory's files.
var placePatterns = []*regexp.Regexp{
	regexp.MustCompile(`^(.*/)?CLAUDE\.md$`),
	regexp.MustCompile(`^(.*/)?AGENTS\.md$`),
	regexp.MustCompile(`^(.*/)?\.claude/(?:CLAUDE|AGENTS)\.md$`),
	rulePath,
}

var rulePath = regexp.MustCompile(`^(.*/)?\.claude/rules/.*\.md$`)

func placeOf(name string) (place, bool) {
	if path.Ext(name) != ".md" || within(name, "node_modules") || within(name, "vendor") { // those are other projects'
		return place{}, false
	}
	for rank, pattern := range placePatterns {
		if match := pattern.FindStringSubmatch(name); match != nil && !within(match[1], ".claude") {
			return place{path: name, dir: match[1], rank: rank}, true
		}
	}
	return place{}, false
}

var globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)

func (p place) scope(text string) (globs []string) {
	dir := globSyntax.ReplaceAllString(p.dir, `\$0`)
	if rulePath.MatchString(p.path) {
		for _, glob := range rulePaths(text) {
			if dir != "" && !strings.Contains(strings.TrimSuffix(glob, "/"), "/") {
				glob = "**/" + glob // as it would match at the top
			}
			globs = append(globs, dir+glob)
		}
	}
	if globs == nil && dir != "" {
		return []string{dir + "**"}
	}
	return globs
}

// reader gathers files within the bounds.
type reader struct {
	*Commit
	texts map[string]string // by blob
	bytes int
	found []File
}

// read returns a file's text if there is room for it. What is not text reads as empty.
func (r *reader) read(ctx context.Context, name string) (text string, fits bool, err error) {
	blob := r.files[name]
	if text, known := r.texts[blob.ID]; known {
		return text, true, nil
	}
	if r.bytes+blob.Size > maxReadBytes || len(r.texts) == maxReadFiles {
		return "", false, nil
	}
	contents, err := r.contents(ctx, []gitwt.Blob{blob})
	if content := contents[blob.ID]; bytes.IndexByte(content, 0) < 0 {
		text = strings.ToValidUTF8(string(content), string(utf8.RuneError))
	}
	r.texts[blob.ID], r.bytes = text, r.bytes+len(text)
	return text, true, err
}

// add takes in a file and its imports, which share its scope. A text that is met again only widens its scope.
func (r *reader) add(ctx context.Context, name string, scope []string, depth int) (err error) {
	text, fits := "", false
	if depth <= maxImportDepth {
		if text, fits, err = r.read(ctx, name); err != nil || fits && strings.TrimSpace(text) == "" {
			return err
		}
	}
	at := slices.IndexFunc(r.found, func(f File) bool { return r.files[f.Path].ID == r.files[name].ID })
	if at < 0 {
		r.found = append(r.found, File{Path: name, Scope: scope, Text: text, Unread: !fits})
	} else if !r.found[at].meetAgain(scope, text) {
		return nil
	}
	for _, imported := range r.imports(name, text) {
		if err := r.add(ctx, imported, scope, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// meetAgain reports whether the file has gained scope or text, which its imports then lack.
func (f *File) meetAgain(scope []string, text string) (gained bool) {
	if gained = f.Unread && text != ""; gained {
		f.Text, f.Unread = text, false
	}
	if f.Scope == nil {
		return gained
	}
	if scope == nil {
		f.Scope = nil
		return true
	}
	for _, glob := range scope {
		if !slices.Contains(f.Scope, glob) {
			f.Scope, gained = append(slices.Clip(f.Scope), glob), true
		}
	}
	return gained
}
