package post

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/work"
)

// The kinds in the markers of a review's posts begin with these words.
const (
	reviewKind  = string(work.PRReview) // then the gravest severity in its body, if that has findings
	findingKind = "finding"             // then its severity and its place in the review
	verdictKind = "verdict"             // then the first comment of the thread that it answers
)

func findingMark(severity work.Severity, index int) string {
	return fmt.Sprintf("%s-%s-%d", findingKind, severity, index+1)
}

// ourKind returns the words of the kind in a post's marker, if factory made the post.
func ourKind(self github.Account, author github.User, body string) []string {
	kind, _, _ := markdown.ParseMarker(body)
	if !Ours(self, author, body) {
		kind = ""
	}
	return strings.Split(kind, "-")
}

// IsReview reports whether a post is the body of one of factory's reviews.
func IsReview(self github.Account, author github.User, body string) bool {
	return ourKind(self, author, body)[0] == reviewKind
}

// IsVerdict reports whether a post is a later review's reply in a finding's thread.
func IsVerdict(self github.Account, author github.User, body string) bool {
	return ourKind(self, author, body)[0] == verdictKind
}

// FindingSeverity recognises factory's findings: a comment that starts a
// thread, or a review with findings in its body, of which it gives the gravest.
func FindingSeverity(self github.Account, author github.User, body string) (work.Severity, bool) {
	words := ourKind(self, author, body)
	if len(words) < 2 || words[0] != findingKind && words[0] != reviewKind || !slices.Contains(work.Must.Values(), words[1]) {
		return "", false
	}
	return work.Severity(words[1]), true
}

// FindingMessage returns what a finding's comment says, without its label, its suggestion and its marker.
func FindingMessage(body string) string {
	_, message, _ := strings.Cut(body, "\n\n")
	if marker := strings.LastIndex(message, "<!--"); marker >= 0 {
		message = message[:marker]
	}
	return strings.TrimRight(suggestionFence.Split(message, 2)[0], "`\n")
}

// AnswerKind is followed, in the marker of a fix's reply, by the ids of what it answers.
const AnswerKind = "pr_fix-reply"

// Answers lists the pieces of feedback that a post of factory's answers.
func Answers(self github.Account, author github.User, body string) (ids []int64) {
	words := ourKind(self, author, body)
	if !strings.HasPrefix(strings.Join(words, "-"), AnswerKind+"-") {
		return nil
	}
	for _, word := range words {
		if id, err := strconv.ParseInt(word, 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
