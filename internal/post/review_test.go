package post_test

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt/markup"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

func anchoredFinding(severity work.Severity, message, suggestion string) post.Finding {
	return post.Finding{
		Finding:  work.Finding{Path: "a.go", Line: 3, EndLine: 3, Severity: severity, Message: message, Suggestion: suggestion},
		Anchored: true,
	}
}

func layOutReview(inline bool, summary string, findings ...post.Finding) github.NewReview {
	return post.New(nil, &secret.Masker{}).NewReview(work.Item{ID: 7}, post.Review{Head: "abc", Summary: summary, Findings: findings}, inline)
}

func TestLongJapaneseTextCrowdsOutNoFinding(t *testing.T) {
	long := "```go\n" + strings.Repeat("長い説明です。", 10000)
	findings := []post.Finding{anchoredFinding(work.Must, long, ""), anchoredFinding(work.Nit, "The last word.", "")}
	whole, threads := layOutReview(false, long, findings...), layOutReview(true, long, findings...)
	for _, body := range []string{whole.Body, threads.Body, threads.Comments[0].Body} {
		_, _, marked := markdown.ParseMarker(body)
		size := utf8.RuneCountInString(body)
		if size > markdown.MaxPost || size < markdown.MaxPost/2 || !utf8.ValidString(body) || !marked ||
			markup.Parse(body).Closer != "" || !strings.Contains(body, "`factory show 7`") {
			t.Errorf("a post of %d characters ends with %q", size, body[len(body)-300:])
		}
	}
	if !strings.Contains(whole.Body, "The last word.") {
		t.Error("the short finding is lost")
	}
}

func TestHundredsOfFindingsAreAllPosted(t *testing.T) {
	var findings []post.Finding
	for i := range 300 {
		findings = append(findings, anchoredFinding(work.Should, fmt.Sprintf("Problem%dX %s", i, strings.Repeat("word ", 80)), ""))
	}
	review := layOutReview(true, "Many.", findings...)
	all := review.Body + fmt.Sprint(review.Comments)
	for i := range findings {
		if count := strings.Count(all, fmt.Sprintf("Problem%dX", i)); count != 1 {
			t.Fatalf("finding %d appears %d times", i, count)
		}
	}
}

func TestASuggestionIsExactOrNotOffered(t *testing.T) {
	for _, c := range []struct{ name, message, suggestion, want string }{
		{"plain", "Why.", "\treturn nil", "Why.\n\n```suggestion\n\treturn nil\n```\n\n<!--"},
		{"with a fence", "Why.", "```\n@maintainer", "\n````suggestion\n```\n@maintainer\n````\n\n<!--"},
		{"after an open fence", "```go\nx", "y", "```go\nx\n```\n\n```suggestion\ny\n```"},
		{"with an invisible character", "Why.", "a\u202eb", ""},
		{"with a masked secret", "Why.", "key = " + secret.Mask, ""},
		{"in the message", "```suggestion\nx\n```", "", ""},
	} {
		body := layOutReview(true, "", anchoredFinding(work.Must, c.message, c.suggestion)).Comments[0].Body
		if !strings.Contains(body, c.want) || strings.Contains(body, "`suggestion") != (c.want != "") {
			t.Errorf("%s:\n%s", c.name, body)
		}
	}
}

func TestAReviewIsMaskedAndMentionsNobody(t *testing.T) {
	value, masker := rand.Text(), &secret.Masker{}
	masker.Add(secret.New(value))
	text := "@maintainer " + value
	review := post.Review{Summary: text, Findings: []post.Finding{anchoredFinding(work.Must, text, "")}, Unread: []string{"`\n\n" + value}}
	for _, inline := range []bool{true, false} {
		all := fmt.Sprint(post.New(nil, masker).NewReview(work.Item{ID: 7}, review, inline))
		if strings.Contains(all, value) || strings.Contains(all, "@maintainer") {
			t.Error(all)
		}
	}
}

func TestOurFindingsAreRecognised(t *testing.T) {
	var self github.Account
	self.ID = 1
	us, other := github.User{ID: 1}, github.User{ID: 2}
	finding := anchoredFinding(work.Should, "Why.", "x")
	threads, whole := layOutReview(true, "", finding), layOutReview(false, "", finding)
	for _, c := range []struct {
		author   github.User
		body     string
		severity work.Severity
		review   bool
	}{
		{us, threads.Comments[0].Body, work.Should, false}, {us, threads.Body, "", true}, {us, whole.Body, work.Should, true},
		{other, threads.Comments[0].Body, "", false}, {other, whole.Body, "", false}, {us, "**Must fix**", "", false},
	} {
		severity, _ := post.FindingSeverity(self, c.author, c.body)
		if review := post.IsReview(self, c.author, c.body); severity != c.severity || review != c.review {
			t.Errorf("severity %q and review %v for user %d's:\n%s", severity, review, c.author.ID, c.body)
		}
	}
	if message := post.FindingMessage(threads.Comments[0].Body); message != "Why." {
		t.Errorf("the message reads %q", message)
	}
}
