package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/post/markdown"
	sim "github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/work"
)

func TestOnlyLinesWithinOneHunkAreAnchored(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sim.Files{"a.go": numbered(120), "old.go": "gone\n"})
	edited := strings.NewReplacer(" 13)", " x)", " 17)", " x)", " 60)", " x)").Replace(numbered(120)) // hunks 10-20 and 57-63
	change := w.load(Scope{Base: w.repo.Head("main"), Head: w.commit("topic", sim.Files{"a.go": edited, "old.go": sim.Deleted})})
	for _, c := range []struct {
		path      string
		line, end int
		want      bool
	}{
		{"a.go", 12, 0, true}, {"./a.go", 10, 20, true}, {"a.go", 14, 12, true},
		{"a.go", 9, 12, false}, {"a.go", 12, 21, false}, {"a.go", 108, 0, false}, {"a.go", 17, 60, false},
		{"a.go", 0, 0, false}, {"old.go", 1, 0, false}, {"other.go", 12, 0, false}, {"", 0, 0, false},
	} {
		placed := change.Place([]work.Finding{{Path: c.path, Line: c.line, EndLine: c.end, Severity: work.Must}})
		if len(placed) != 1 || placed[0].Anchored != c.want {
			t.Errorf("%s:%d-%d: got %+v, want anchored %v", c.path, c.line, c.end, placed, c.want)
		}
	}
}

func TestAnExactCopyIsDroppedAndTheGravestKept(t *testing.T) {
	at := func(line int, severity work.Severity) work.Finding {
		return work.Finding{Path: "a.go", Line: line, Severity: severity, Message: "The error is dropped."}
	}
	placed := changeOf().Place([]work.Finding{at(9, work.Should), at(1, work.Nit), at(1, work.Must)})
	if len(placed) != 2 || placed[0].Line != 1 || placed[0].Severity != work.Must || placed[1].Line != 9 {
		t.Errorf("got %+v", placed)
	}
}

func TestGitHubAcceptsAnyReviewAndShowsEachFindingOnce(t *testing.T) {
	t.Parallel()
	paths := []string{"a.go", "dir/b c.txt", "日本語.md", "new.go"}
	base := sim.Files{paths[0]: numbered(40), paths[1]: strings.TrimSuffix(numbered(12), "\n"), paths[2]: "same\n" + numbered(25)}
	w := newWorld(t, base)
	baseSHA, round := w.repo.Head("main"), 0
	text := rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.StringN(0, 8, -1), rapid.SampledFrom([]string{
		"\n", "\n```", "\n```suggestion\n", "\n~~~~", "<!--", "`", "@maintainer", "\n<!-- factory:pr_review:7 -->", "</details>", "\n> ",
	})), 0, 6), func(bits []string) string { return strings.Join(bits, "") })

	rapid.Check(t, func(t *rapid.T) {
		round++
		branch := fmt.Sprintf("topic-%d", round)
		head := w.commit(branch, drawEdits(t, base))
		pull := w.repo.OpenPull(w.user, sim.PullOptions{Title: "Edits", Head: branch})
		findings := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) work.Finding {
			line := rapid.IntRange(-1, 45).Draw(t, "line")
			return work.Finding{
				Path: rapid.SampledFrom(append(paths, "", "moved.go", "../x", "`|\n")).Draw(t, "path"),
				Line: line, EndLine: rapid.SampledFrom([]int{0, line, line + 1, line + 4, line - 2, line + 20}).Draw(t, "end"),
				Severity: work.Severity(rapid.SampledFrom(work.Must.Values()).Draw(t, "severity")),
				Message:  text.Draw(t, "message"), Suggestion: text.Draw(t, "suggestion"),
			}
		}), 0, 20).Draw(t, "findings")
		for i := range findings {
			findings[i].Message = fmt.Sprintf("Problem%dX ", i) + findings[i].Message
		}
		if len(findings) > 0 && rapid.IntRange(0, 19).Draw(t, "long") == 7 {
			findings[0].Message += strings.Repeat("長い説明。", 14000)
		}

		request := layOut(head, w.load(Scope{Base: baseSHA, Head: head}).Place(findings), rapid.IntRange(0, 4).Draw(t, "inline") < 4)
		if _, err := w.client.CreateReview(t.Context(), pull.Number, request); err != nil {
			t.Fatal(err)
		}
		posts := []string{pull.Reviews()[0].Body}
		for _, thread := range pull.Threads() {
			posts = append(posts, thread.Comments[0].Body)
		}
		for i := range findings {
			if count := strings.Count(strings.Join(posts, "\n"), fmt.Sprintf("Problem%dX", i)); count != 1 {
				t.Fatalf("finding %d appears %d times", i, count)
			}
		}
		for _, body := range posts {
			if _, id, marked := markdown.ParseMarker(body); !marked || id != 7 {
				t.Fatalf("no marker ends %q", body)
			}
		}
	})
}

// drawEdits adds a file, and edits, deletes, renames or keeps each of the others.
func drawEdits(t *rapid.T, base sim.Files) sim.Files {
	files := sim.Files{"new.go": numbered(rapid.IntRange(0, 8).Draw(t, "new"))}
	for _, path := range []string{"a.go", "dir/b c.txt", "日本語.md"} {
		lines := strings.SplitAfter(base[path], "\n")
		for range rapid.IntRange(0, 4).Draw(t, "edits") {
			from := rapid.IntRange(0, len(lines)).Draw(t, "from")
			to := min(from+rapid.IntRange(0, 3).Draw(t, "removed"), len(lines))
			fresh := rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "}\n", "x\r\n", "@@ -1 +1 @@\n", "tail"}), 0, 3).Draw(t, "lines")
			lines = slices.Replace(lines, from, to, fresh...)
		}
		switch files[path] = strings.Join(lines, ""); rapid.IntRange(0, 7).Draw(t, "fate") {
		case 6:
			files[path] = sim.Deleted
		case 7:
			files["moved.go"], files[path] = files[path], sim.Deleted
		}
	}
	return files
}
