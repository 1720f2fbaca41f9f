package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// rows is the layout, from the top. A package imports only from the rows below its own.
var rows = [][]string{
	{"cli"},
	{"demo"},
	{"daemon"},
	{"api", "console", "doctor", "metrics"},
	{"discover", "command"},
	{"claim", "pipeline", "approval", "watch", "upkeep", "view"},
	{"verify", "brief"},
	{"workspace"},
	{"item", "agent", "post", "access", "schedule"},
	{"fault"},
	{"pause", "disk"},
	{"notify"},
	{"flow", "claude"},
	{"inspect"},
	{"db", "github", "gitwt", "sandbox", "prompt"},
	{"config", "dirs", "drawio", "testrun"},
	{"work", "secret"},
}

func row(pkg string) int {
	return slices.IndexFunc(rows, func(names []string) bool { return slices.Contains(names, pkg) })
}

func mayImport(from, to string) bool {
	switch {
	case from == to || from == "sim" || from == "testkit":
		return true
	case to == "sim":
		return from == "demo"
	default:
		return row(from) >= 0 && row(from) < row(to)
	}
}

func TestPackagesImportOnlyFromRowsBelow(t *testing.T) {
	seen := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		forTests := strings.HasSuffix(path, "_test.go") || strings.HasSuffix(filepath.Dir(path), "test")
		if err != nil || filepath.Ext(path) != ".go" || forTests {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from, _, _ := strings.Cut(path, "/")
		for _, spec := range file.Imports {
			inner, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/atelier-works/factory/internal/")
			if !ours {
				continue
			}
			seen++
			if to, _, _ := strings.Cut(inner, "/"); !mayImport(from, to) {
				t.Errorf("%s imports %s, which is not in a row below %s", path, inner, from)
			}
		}
		return nil
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d imports: %v", seen, err)
	}
}
