package notify_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestEveryEventCanBeMutedAndIsInTheManual(t *testing.T) {
	declaration, declared := regexp.MustCompile(`\bEvent(?: = |\(|: )"(\w+)"`), 0
	source := os.DirFS(filepath.Join(testkit.Root(), "internal"))
	err := fs.WalkDir(source, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		content, err := fs.ReadFile(source, path)
		if text := string(content); strings.Contains(text, `internal/notify"`) || strings.HasPrefix(path, "notify/") {
			for _, match := range declaration.FindAllStringSubmatch(text, -1) {
				if declared++; !slices.Contains(notify.Events(), notify.Event(match[1])) {
					t.Errorf("%s declares the event %s; add it to notify.Events", path, match[1])
				}
			}
		}
		return err
	})
	if err != nil || declared == 0 {
		t.Fatalf("found %d events: %v", declared, err)
	}

	manual, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "news.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range notify.Events() {
		if !strings.Contains(string(manual), "`"+string(event)+"`") {
			t.Errorf("docs/news.md lacks the event %s", event)
		}
	}
}
