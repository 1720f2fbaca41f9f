package gitwt

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	generatedHeader = `^[^A-Za-z"]{0,8}((Code g|G)enerated .{0,200}DO NOT EDIT|@generated)`
	headerLines     = 30 // leaves room for a licence above it
)

func isLockfile(name string) bool {
	switch path.Base(name) {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml",
		"bun.lock", "bun.lockb", "deno.lock", "Cargo.lock", "Gemfile.lock", "composer.lock", "poetry.lock",
		"Pipfile.lock", "uv.lock", "pdm.lock", "pixi.lock", "conda-lock.yml", "mix.lock", "pubspec.lock",
		"Podfile.lock", "Package.resolved", "packages.lock.json", "gradle.lockfile", "flake.lock",
		".terraform.lock.hcl", "MODULE.bazel.lock":
		return true
	}
	return false
}

// markGenerated sets Lockfile and Generated. A file is generated if it said so
// in base, or the attributes of trusted do: a change cannot vouch for itself.
func (m *Mirror) markGenerated(ctx context.Context, files []FileDiff, base, trusted string) error {
	if len(files) == 0 {
		return nil
	}
	var all, existing []string
	for _, file := range files {
		all = append(all, file.Path, file.OldPath)
		if file.before.isBlob() {
			existing = append(existing, file.OldPath)
		}
	}
	declared, err := m.declaredGenerated(ctx, trusted, all)
	if err != nil {
		return err
	}
	headed, err := m.withGeneratedHeader(ctx, base, existing)
	if err != nil {
		return err
	}
	for i, file := range files {
		files[i].Lockfile = isLockfile(file.Path) && isLockfile(file.OldPath)
		files[i].Generated = declared[file.Path] && declared[file.OldPath] || headed[file.Path] && file.Status != Renamed
	}
	return nil
}

// declaredGenerated returns the paths that a commit's attributes call linguist-generated.
func (m *Mirror) declaredGenerated(ctx context.Context, sha string, paths []string) (map[string]bool, error) {
	// Before version 2.40, git reads attributes from an index but not from a commit.
	dir, err := os.MkdirTemp(filepath.Join(m.store.root, "scratch"), "")
	if err != nil {
		return nil, fileError("read attributes", err)
	}
	defer os.RemoveAll(dir)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if _, err := m.run(ctx, command{env: env, args: []string{"read-tree", sha}}); err != nil {
		return nil, err
	}
	out, err := m.run(ctx, command{
		env:   env,
		args:  []string{"check-attr", "--cached", "-z", "--stdin", "linguist-generated"},
		stdin: joinRecords(paths),
	})
	if err != nil {
		return nil, err
	}
	declared := map[string]bool{}
	for answer := range slices.Chunk(records(out), 3) {
		declared[answer[0]] = answer[2] == "set" || answer[2] == "true"
	}
	return declared, nil
}

// withGeneratedHeader returns the paths whose files open by saying that a program wrote them.
func (m *Mirror) withGeneratedHeader(ctx context.Context, sha string, paths []string) (map[string]bool, error) {
	const pathsPerProcess = 500
	headed := map[string]bool{}
	for some := range slices.Chunk(paths, pathsPerProcess) {
		args := []string{"grep", "-z", "-n", "-o", "-I", "-E", "--max-count=1", "-e", generatedHeader, sha, "--"}
		out, err := m.git(ctx, append(args, some...)...)
		if err != nil && !saidNo(err) {
			return nil, err
		}
		// A match reads "<sha>:<path> NUL <line number> NUL <text> LF".
		for rest := string(out); rest != ""; {
			var name, number string
			name, rest, _ = strings.Cut(rest, "\x00")
			number, rest, _ = strings.Cut(rest, "\x00")
			_, rest, _ = strings.Cut(rest, "\n")
			line, _ := strconv.Atoi(number)
			headed[strings.TrimPrefix(name, sha+":")] = line <= headerLines
		}
	}
	return headed, nil
}
