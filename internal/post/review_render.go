package post

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/atelier-works/factory/internal/post/markdown"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Review is what a review's posts are made from.
type Review struct {
	Agent    work.Agent
	Head     string
	Since    string // the head of the last review, if only what came after it was read
	Shell    bool   // the reviewer had one
	Summary  string
	Findings []Finding // the new ones, the gravest first
	Standing []Finding // earlier ones that are still open
	Fixed    int       // earlier ones that this review found fixed
	Skipped  []string  // lockfiles, generated and binary files
	Unread   []string  // source

	Dependency bool // it is of a bot's update, whose lockfiles the reviewer was shown
	OwnHead    bool // factory made the head
}

// Finding is a finding as it is shown.
type Finding struct {
	work.Finding
	Anchored bool   // its lines are in one hunk of the diff
	URL      string // where an earlier one was posted
}

// Markdown renders the whole review as one document.
func (v Review) Markdown() string { return v.body(v.Findings, unlimited, "") }

// Tally counts the findings in plain words.
func (v Review) Tally() string {
	sentences := []string{"No new findings."}
	if len(v.Findings) > 0 {
		sentences[0] = "Found " + bySeverity(v.Findings) + "."
	} else if len(v.Standing)+v.Fixed == 0 && v.Since == "" {
		sentences[0] = "No findings."
	}
	if v.Fixed > 0 {
		sentences = append(sentences, work.Count(v.Fixed, "earlier finding is", "earlier findings are")+" resolved.")
	}
	if len(v.Standing) > 0 {
		sentences = append(sentences, "Still open from earlier reviews: "+bySeverity(v.Standing)+".")
	}
	if len(v.Unread) > 0 {
		sentences = append(sentences, work.Count(len(v.Unread), "file was", "files were")+" not read.")
	}
	return strings.Join(sentences, " ")
}

func bySeverity(findings []Finding) string {
	counts := map[work.Severity]int{}
	for _, finding := range findings {
		counts[finding.Severity]++
	}
	var parts []string
	count := func(severity work.Severity, one, many string) {
		if counts[severity] > 0 {
			parts = append(parts, work.Count(counts[severity], one, many))
		}
	}
	count(work.Must, "problem that must be fixed", "problems that must be fixed")
	count(work.Should, "problem that should be fixed", "problems that should be fixed")
	count(work.Nit, "minor point", "minor points")
	if last := len(parts) - 1; last > 0 {
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
	return strings.Join(parts, "")
}

// unlimited is a share that cuts nothing.
const unlimited = 1 << 30

// body renders the review's own text. The summary and each listed finding keep
// at most share characters, and the pointer follows if any lost some.
func (v Review) body(listed []Finding, share int, pointer string) string {
	cut := work.Shorten(v.Summary, share) != v.Summary
	blocks := []string{prose(v.Summary, share), "**" + v.Tally() + "**", v.gaps(), standing(v.Standing)}
	if v.Dependency && v.OwnHead {
		blocks = append(blocks, work.BotLetsGo)
	}
	for _, finding := range listed {
		text, shortened := finding.text(share, false)
		blocks, cut = append(blocks, "### "+finding.heading(), text), cut || shortened
	}
	if cut {
		blocks = append(blocks, pointer)
	}
	read := fmt.Sprintf("%.7s", v.Head)
	if v.Since != "" && v.Since != v.Head {
		read = fmt.Sprintf("what changed from %.7s to %.7s", v.Since, v.Head)
	}
	ran := " and ran nothing."
	if v.Shell {
		ran = " and could run commands in a sandbox."
	}
	return Blocks(append(blocks, "_"+v.Agent.Title()+" read "+read+ran+"_")...)
}

// gaps says what was not read.
func (v Review) gaps() string {
	var blocks []string
	if len(v.Unread) > 0 {
		blocks = append(blocks, "**This review is incomplete.** Not read, for their size or for lack of budget: "+fileList(v.Unread))
	}
	if len(v.Skipped) > 0 && v.Dependency {
		blocks = append(blocks, "Not reviewed line by line, as lockfiles, generated or binary files: "+fileList(v.Skipped))
	} else if len(v.Skipped) > 0 {
		blocks = append(blocks, "Not read, as lockfiles, generated or binary files: "+fileList(v.Skipped))
	}
	return markdown.Defuse(Blocks(blocks...))
}

// maxNamed bounds the lists that must leave room for the findings.
const maxNamed = 25

func fileList(paths []string) string {
	var names []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		names = append(names, work.Code(path))
	}
	if len(paths) > maxNamed {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-maxNamed))
	}
	return strings.Join(names, ", ") + "."
}

// standing points to the earlier findings that hold the pull request back.
func standing(findings []Finding) string {
	var links []string
	for _, finding := range findings {
		if finding.Severity == work.Must && len(links) < maxNamed {
			links = append(links, fmt.Sprintf("- [%s](%s)", finding.place(), finding.URL))
		}
	}
	if len(links) == 0 {
		return ""
	}
	return markdown.Defuse(Blocks("Still to be fixed:", strings.Join(links, "\n")))
}

func (f Finding) label() string {
	return map[work.Severity]string{work.Must: "Must fix", work.Should: "Should fix", work.Nit: "Nit"}[f.Severity]
}

func (f Finding) place() string {
	if strings.TrimSpace(f.Path) == "" {
		return "the change as a whole"
	}
	return work.Code(f.Place())
}

func (f Finding) heading() string { return markdown.Defuse(f.label() + ": " + f.place()) }

// text renders the message and the suggestion in at most share characters of their own.
func (f Finding) text(share int, inline bool) (text string, cut bool) {
	text = prose(f.Message, share)
	room := share - len([]rune(f.Message))
	if strings.TrimSpace(f.Suggestion) == "" || room < len([]rune(f.Suggestion)) {
		return text, room < len([]rune(f.Suggestion))
	}
	// One click commits a suggestion, so it is offered only if it arrives exactly as it was written.
	code := strings.ReplaceAll(f.Suggestion, "\r\n", "\n")
	block := markdown.Code(code, "suggestion")
	if !inline || !strings.Contains(block, "\n"+code) || strings.Contains(code, secret.Mask) {
		block = Blocks("Suggested:", markdown.Code(code, ""))
	}
	return Blocks(text, block), false
}

var suggestionFence = regexp.MustCompile("(?i)(```|~~~)[ \t]*suggestion")

// prose makes a model's text safe. Only a checked range gets a suggestion, so the text can hold none.
func prose(text string, share int) string {
	text = markdown.Defuse(work.Shorten(text, share))
	for suggestionFence.MatchString(text) {
		text = suggestionFence.ReplaceAllString(text, "${1}text")
	}
	return text
}

// fitted renders with the largest share that leaves room for a marker, so that
// one long text cannot push the others out of a post.
func fitted(render func(share int) string) string {
	const room, least = markdown.MaxPost - 200, 16
	for share := room; ; share = share * 3 / 4 {
		text := render(share)
		if len(utf16.Encode([]rune(text))) <= room || share <= least {
			return text
		}
	}
}
