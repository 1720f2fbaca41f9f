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
	var found []location
	for _, name := range c.paths {
		if p, ok := locate(name); ok {
			found = append(found, p)
		}
	}
	slices.SortStableFunc(found, func(a, b location) int {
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

// location is where a file of conventions stands.
type location struct {
	path string
	dir  string // that it governs: empty, or with a slash at its end
	rank int    // among the files of that directory
}

// locationPatterns match the files of conventions, in the order in which a directory's are read.
var locationPatterns = []*regexp.Regexp{
	regexp.MustCompile(`^(.*/)?CLAUDE\.md$`),
	regexp.MustCompile(`^(.*/)?AGENTS\.md$`),
	regexp.MustCompile(`^(.*/)?\.claude/(?:CLAUDE|AGENTS)\.md$`),
	rulePath,
}

var rulePath = regexp.MustCompile(`^(.*/)?\.claude/rules/.*\.md$`)

func locate(name string) (location, bool) {
	if path.Ext(name) != ".md" || hasPart(name, "node_modules") || hasPart(name, "vendor") { // those are other projects'
		return location{}, false
	}
	for rank, pattern := range locationPatterns {
		if match := pattern.FindStringSubmatch(name); match != nil && !hasPart(match[1], ".claude") {
			return location{path: name, dir: match[1], rank: rank}, true
		}
	}
	return location{}, false
}

var globSyntax = regexp.MustCompile(`[\\*?\[\]{}]`)

// scope returns the globs of the files that a file of conventions is about, or nil for all.
func (p location) scope(text string) (globs []string) {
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
		text = strings.TrimPrefix(text, "\ufeff") // it would hide an import or front matter on the first line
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
	} else if !r.found[at].merge(scope, text) {
		return nil
	}
	for _, imported := range r.imports(name, text) {
		if err := r.add(ctx, imported, scope, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// merge takes in the scope and the text with which a file is found again. It reports
// whether the file has gained either, in which case its imports have to be added again.
func (f *File) merge(scope []string, text string) (gained bool) {
	gained = f.Unread && text != ""
	if gained {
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
