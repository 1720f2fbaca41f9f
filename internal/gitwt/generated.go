package gitwt

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A file says that a program wrote it by a line that matches GeneratedHeader, among its first HeaderLines.
const (
	GeneratedHeader = `^[^A-Za-z"]{0,8}((Code g|G)enerated .{0,200}DO NOT EDIT|@generated)`
	HeaderLines     = 30 // leaves room for a licence above it
)

// IsLockfile reports whether a package manager writes the file to pin versions.
func IsLockfile(name string) bool {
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
	attributes, err := m.Attribute(ctx, trusted, "linguist-generated", all)
	if err != nil {
		return err
	}
	headed, err := m.withGeneratedHeader(ctx, base, existing)
	if err != nil {
		return err
	}
	declared := func(name string) bool { return attributes[name] == "set" || attributes[name] == "true" }
	for i, file := range files {
		files[i].Lockfile = IsLockfile(file.Path) && IsLockfile(file.OldPath)
		files[i].Generated = declared(file.Path) && declared(file.OldPath) || headed[file.Path] && file.Status != Renamed
	}
	return nil
}

// withGeneratedHeader returns the paths whose files open by saying that a program wrote them.
func (m *Mirror) withGeneratedHeader(ctx context.Context, sha string, paths []string) (map[string]bool, error) {
	const pathsPerProcess = 500
	headed := map[string]bool{}
	for some := range slices.Chunk(paths, pathsPerProcess) {
		args := []string{"grep", "-z", "-n", "-o", "-I", "-E", "--max-count=1", "-e", GeneratedHeader, sha, "--"}
		out, err := m.git(ctx, append(args, some...)...)
		if err != nil && !exitedWithNo(err) {
			return nil, err
		}
		// A match reads "<sha>:<path> NUL <line number> NUL <text> LF".
		for rest := string(out); rest != ""; {
			var name, number string
			name, rest, _ = strings.Cut(rest, "\x00")
			number, rest, _ = strings.Cut(rest, "\x00")
			_, rest, _ = strings.Cut(rest, "\n")
			line, _ := strconv.Atoi(number)
			headed[strings.TrimPrefix(name, sha+":")] = line <= HeaderLines
		}
	}
	return headed, nil
}
