package change

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

// pullNumber is what GitHub adds to a subject when it squashes a pull request.
var pullNumber = regexp.MustCompile(`(?m)( +\(#\d+\))+$`)

// SubjectExamples shows recent subjects without their pull requests' numbers, which the agent would invent.
func SubjectExamples(subjects []string) prompt.Text {
	return prompt.Text(pullNumber.ReplaceAllString(strings.Join(subjects, "\n"), ""))
}

// Subject is the agent's subject line made safe, or the item's title if there is none. issue is 0 if the work has none.
func Subject(subject string, it work.Item, issue int) string {
	safe := func(text string) string { return work.Shorten(markdown.DefuseTitle(text, issue), 200) }
	subject = strings.TrimSpace(subject)
	if !strings.HasSuffix(subject, fmt.Sprintf(" (#%d)", issue)) {
		subject = pullNumber.ReplaceAllString(subject, "")
	}
	return cmp.Or(safe(subject), safe(it.Snapshot.Title), "Update")
}

// message is a commit's whole message. Its trailers are the daemon's alone.
func (j Job) message(basics Basics, name, email string) string {
	var trailers []string
	if j.Issue != 0 {
		trailers = append(trailers, fmt.Sprintf("Refs: #%d", j.Issue))
	}
	if j.Source.Settings.SignOff {
		trailers = append(trailers, fmt.Sprintf("Signed-off-by: %s <%s>", name, email))
	}
	return post.Blocks(Subject(basics.CommitSubject, j.Item, j.Issue), body(cmp.Or(basics.CommitBody, basics.Summary)), strings.Join(trailers, "\n"))
}

var (
	notProse       = regexp.MustCompile(`(?im)^[ \t]*([\w-]+-by[ \t]*:.*|#{1,6} .*|-{3,}.*)$`) // trailers, headings, and where a patch would begin
	paragraphBreak = regexp.MustCompile(`\n\s*\n|\n(?:[ \t]*[-*] )`)
	wrappedLine    = regexp.MustCompile(`(\S.{0,71}|\S+)(?: |$)`)
)

// body is text as plain paragraphs of 72 columns, which commit linters ask for.
func body(text string) string {
	var paragraphs []string
	for _, part := range paragraphBreak.Split(notProse.ReplaceAllString(work.Shorten(text, 2000), ""), -1) {
		paragraphs = append(paragraphs, wrappedLine.ReplaceAllString(markdown.DefuseLine(part), "$1\n"))
	}
	return markdown.KeepOpen(notProse.ReplaceAllString(post.Blocks(paragraphs...), ""))
}
