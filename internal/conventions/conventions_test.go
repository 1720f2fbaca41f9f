package conventions_test

import (
	"fmt"
	"io/fs"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/conventions"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/testkit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// commitOf commits files. A text that starts with "-> " makes a symlink, and one with "#!" a program.
func commitOf(t *testing.T, files map[string]string) *conventions.Commit {
	t.Helper()
	origin := t.TempDir()
	for name, text := range files {
		name = filepath.Join(origin, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		switch target, isLink := strings.CutPrefix(text, "-> "); {
		case isLink:
			must(t, os.Symlink(target, name))
		case strings.HasPrefix(text, "#!"):
			must(t, os.WriteFile(name, []byte(text), 0o755))
		default:
			must(t, os.WriteFile(name, []byte(text), 0o644))
		}
	}
	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -b main && git add -f . && git -c user.name=a -c user.email=a@b commit -m a")
	git.Dir, git.Env = origin, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	must(t, git.Run())
	server := httptest.NewServer(&cgi.Handler{
		Path: testkit.Program(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin, "GIT_HTTP_EXPORT_ALL=1"},
	})
	defer server.Close()
	store, err := gitwt.NewStore(t.TempDir())
	must(t, err)
	mirror, err := store.Fetch(t.Context(), gitwt.Remote{RepoID: 1, URL: server.URL + "/.git"})
	must(t, err)
	sha, err := mirror.Head(t.Context(), "main")
	must(t, err)
	commit, err := conventions.At(t.Context(), mirror, sha)
	must(t, err)
	return commit
}

func listed(files []conventions.File) string {
	var lines []string
	for _, file := range files {
		line := strings.Join(append([]string{file.Path}, file.Scope...), " ")
		if file.Unread {
			line += " (unread)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestFiles(t *testing.T) {
	t.Parallel()
	type files = map[string]string
	chain := files{"CLAUDE.md": "@1.md"}
	for i := 1; i <= 7; i++ {
		chain[fmt.Sprintf("%d.md", i)] = fmt.Sprintf("@%d.md", i+1)
	}
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"none": {files{"README.md": "a", "CLAUDE.md": "\n"}, ""},
		"every place": {
			files{
				"AGENTS.md": "a", "CLAUDE.md": "b", ".claude/CLAUDE.md": "c", ".claude/rules/go/errors.md": "d", "web/AGENTS.md": "e",
				"app/[id]/CLAUDE.md": "f", "web/.claude/rules/a.md": "---\npaths: '*.css'\n---\n",
				"vendor/x/AGENTS.md": "g", "web/node_modules/x/CLAUDE.md": "h", ".claude/skills/x/AGENTS.md": "i", "NOT-CLAUDE.md": "j",
			},
			`CLAUDE.md; AGENTS.md; .claude/CLAUDE.md; .claude/rules/go/errors.md; web/AGENTS.md web/**; ` +
				`web/.claude/rules/a.md web/**/*.css; app/[id]/CLAUDE.md app/\[id\]/**`,
		},
		"the paths of rules": {
			files{
				".claude/rules/a.md": "---\npaths:\n  - \"src/**/*.ts\"\n  - lib/**\n---\n@../../style.md", "style.md": "s",
				".claude/rules/b.md": "---\r\npaths: src/*.{ts,tsx}, docs/**\r\n---\r\n", ".claude/rules/c.md": "---\npaths: [\n---\n",
			},
			".claude/rules/a.md src/**/*.ts lib/**; style.md src/**/*.ts lib/**; .claude/rules/b.md src/*.{ts,tsx} docs/**; .claude/rules/c.md",
		},
		"imports": {
			files{"CLAUDE.md": `See @docs/a.md#naming, and @my\ notes.txt. Ask @someone.`, "docs/a.md": "@./b.md", "docs/b.md": "@../CLAUDE.md", "my notes.txt": "n"},
			"CLAUDE.md; docs/a.md; docs/b.md; my notes.txt",
		},
		"a byte order mark": {
			files{"CLAUDE.md": "\ufeff@a.md", "a.md": "a", "AGENTS.md": "\ufeff\r\n", ".claude/rules/b.md": "\ufeff---\r\npaths: src/**\r\n---\r\nb"},
			"CLAUDE.md; a.md; .claude/rules/b.md src/**",
		},
		"no imports": {
			files{
				"CLAUDE.md": "`see @a.md now` me@a.md @/a.md @~/a.md @../a.md @logo.png @out.md\n\n```\n@a.md\n```\n\n    @a.md\n\n<!-- @a.md -->",
				"a.md":      "a", "logo.png": "\x00", "out.md": "-> /a.md",
			},
			"CLAUDE.md",
		},
		"imports end": {chain, "CLAUDE.md; 1.md; 2.md; 3.md; 4.md; 5.md; 6.md (unread)"},
		"one text for two directories": {
			files{"api/AGENTS.md": "API @../ts.md", "web/AGENTS.md": "Web @../ts.md", "ts.md": "t"},
			"api/AGENTS.md api/**; ts.md api/** web/**; web/AGENTS.md web/**",
		},
		"links":     {files{"CLAUDE.md": "-> AGENTS.md", "AGENTS.md": "a", ".claude/rules": "-> ../docs", "docs/r.md": "r"}, "CLAUDE.md; .claude/rules/r.md"},
		"too large": {files{"CLAUDE.md": strings.Repeat("x", 1<<20+1), "AGENTS.md": "a"}, "CLAUDE.md (unread); AGENTS.md"},
	} {
		found, err := commitOf(t, c.files).Files(t.Context())
		if got := listed(found); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v\nwant %q", name, got, err, c.want)
		}
	}
}

func TestChoosePutsWhatIsTouchedFirstAndNamesTheRest(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 45000)
	files := []conventions.File{
		{Path: "api", Scope: []string{"api/**"}, Text: long},
		{Path: "root", Text: long},
		{Path: "id", Scope: []string{`app/\[id\]/**`}, Text: long},
		{Path: "small", Scope: []string{"docs/**"}, Text: "x"},
		{Path: "huge", Unread: true},
	}
	for touched, want := range map[string][]string{"": {"root", "api", "small", "|", "huge", "id"}, "app/[id]/page.ts": {"root", "id", "small", "|", "huge", "api"}} {
		given, leftOut := conventions.Choose(files, []string{touched})
		var got []string
		for _, file := range slices.Concat(given, []conventions.File{{Path: "|"}}, leftOut) {
			got = append(got, file.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %q: got %v, want %v", touched, got, want)
		}
	}
}

func TestOnlySkillsAndSubagentsAreWritten(t *testing.T) {
	t.Parallel()
	commit := commitOf(t, map[string]string{
		".claude/skills": "-> ../.agents/skills", ".agents/skills/ship/SKILL.md": "s", ".agents/skills/ship/run": "#!/bin/sh",
		".agents/skills/ship/key": "-> /outside", ".agents/skills/ship/film": strings.Repeat("x", 32<<20),
		".claude/agents/tester.md": "a", ".claude/settings.json": "{}", ".claude/hooks/hooks.json": "{}",
	})
	dir := t.TempDir()
	must(t, commit.WriteSkills(t.Context(), dir))
	var written []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); !entry.IsDir() {
			written = append(written, fmt.Sprint(name, " ", info.Mode()))
		}
		return err
	}))
	want := []string{"agents/tester.md -rw-------", "skills/ship/SKILL.md -rw-------", "skills/ship/run -rwx------"}
	if !slices.Equal(written, want) || commit.Skills() != (conventions.Skills{Skills: 1, Subagents: 1, LeftOut: 1}) {
		t.Errorf("wrote %q, and counted %+v", written, commit.Skills())
	}
}
