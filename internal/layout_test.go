package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// layers gives each package its layer. Those that serve tests have none, which reads as 0.
type layers map[string]int

var tableRow = regexp.MustCompile("(?m)^\\| *(\\d*) *\\| `(\\w+)` \\|")

// readLayers reads the architecture's table, so that the docs and the rule cannot differ.
func readLayers(t *testing.T) layers {
	t.Helper()
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	all := layers{}
	for _, row := range tableRow.FindAllStringSubmatch(string(page), -1) {
		all[row[2]], _ = strconv.Atoi(row[1])
	}
	return all
}

func (l layers) mayImport(from, to string) bool {
	switch {
	case from == to || from == "sim" || from == "testkit":
		return true
	case to == "sim":
		return from == "demo"
	default:
		return 0 < l[to] && l[to] < l[from]
	}
}

func TestEachPackageHasARowInTheArchitecture(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	rows := readLayers(t)
	for _, entry := range entries {
		if _, listed := rows[entry.Name()]; entry.IsDir() && !listed {
			t.Errorf("docs/architecture.md has no row for %s", entry.Name())
		}
		delete(rows, entry.Name())
	}
	for name := range rows {
		t.Errorf("docs/architecture.md has a row for %s, which is no package", name)
	}
}

func TestPackagesImportOnlyFromLowerLayers(t *testing.T) {
	layout, seen := readLayers(t), 0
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
			if to, _, _ := strings.Cut(inner, "/"); !layout.mayImport(from, to) {
				t.Errorf("%s imports %s, which is not in a layer below %s", path, inner, from)
			}
		}
		return nil
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d imports: %v", seen, err)
	}
}
