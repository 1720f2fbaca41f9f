package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/secret"
)

const (
	maxSettings = 1 << 20
	// maxRuledBinary is how much of a binary file the rules read. Known values are sought in all of it.
	maxRuledBinary = 1 << 20
)

// scanner looks for secrets in one change. It holds the rules only for that long.
type scanner struct {
	known   *secret.Masker
	own     ruleFile // the repository's additions
	ignored []string // fingerprints from .gitleaksignore
	caveat  string
	inNames []string // what the rules found in file names
}

// passage is text that a change adds.
type passage struct {
	path string
	line int // of its start; zero for a name or a binary file
	text string
	kind passageKind
}

type passageKind int

const (
	addedLines passageKind = iota
	fileName
	binaryContent
)

func newScanner(ctx context.Context, mirror *gitwt.Mirror, policy Policy) (*scanner, error) {
	read := func(name string) ([]byte, error) {
		content, err := mirror.ReadFile(ctx, policy.Default, name, maxSettings)
		if errors.Is(err, gitwt.ErrNoFile) || errors.Is(err, gitwt.ErrTooLarge) {
			return nil, nil
		}
		return content, err
	}
	settings, err := read(".gitleaks.toml")
	if err != nil {
		return nil, err
	}
	ignored, err := read(".gitleaksignore")
	if err != nil {
		return nil, err
	}
	s := &scanner{known: policy.Known}
	for line := range strings.Lines(string(ignored)) {
		s.ignored = append(s.ignored, strings.TrimSpace(line))
	}
	if s.own, err = parseRules(settings); err != nil {
		s.caveat = " (the default branch's .gitleaks.toml is invalid, so its allow-list does not apply)"
	}
	return s, nil
}

func (s *scanner) scan(ctx context.Context, mirror *gitwt.Mirror, files []gitwt.FileDiff) ([]Finding, error) {
	passages, err := addedPassages(ctx, mirror, files)
	if err != nil || len(passages) == 0 {
		return nil, err
	}
	detector, err := s.detector(passages)
	if err != nil {
		return nil, fmt.Errorf("load the rules for secrets: %w", err)
	}
	var found []Finding
	for _, p := range passages {
		if s.known.Contains(p.text) {
			lines := strings.Split(p.text, "\n")
			found = append(found, p.finding(max(slices.IndexFunc(lines, s.known.Contains), 0), "one of factory's own secrets"))
			continue
		}
		fragment := detect.Fragment{Raw: p.ruled(), FilePath: p.path} //nolint:staticcheck // its successor is not accepted yet
		for _, leak := range detector.DetectContext(ctx, fragment) {
			finding := p.finding(leak.StartLine, "what looks like a secret (rule "+leak.RuleID+")")
			finding.Detail += s.caveat
			if p.kind == fileName && leak.Secret != "" {
				s.inNames = append(s.inNames, leak.Secret)
			}
			if !slices.Contains(s.ignored, fmt.Sprintf("%s:%s:%d", p.path, leak.RuleID, finding.Line)) {
				found = append(found, finding)
			}
		}
	}
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Detail, b.Detail))
	})
	return slices.Compact(found), ctx.Err() // a cancelled detector stops without saying so
}

func (s *scanner) detector(passages []passage) (*detect.Detector, error) {
	rules, err := s.own.withDefaults()
	if err != nil {
		return nil, err
	}
	var all strings.Builder
	for _, p := range passages {
		all.WriteString(strings.ToLower(p.ruled()))
	}
	compiled, err := rules.compile(func(keyword string) bool { return strings.Contains(all.String(), keyword) })
	if err != nil {
		return nil, err
	}
	detector := detect.NewDetector(compiled)
	detector.IgnoreGitleaksAllow = true // or a comment in the change would hide its secret
	return detector, nil
}

// conceal masks the secrets that the findings' paths hold.
func (s *scanner) conceal(findings []Finding) []Finding {
	for i := range findings {
		findings[i].Path = s.known.Mask(findings[i].Path)
		for _, leaked := range s.inNames {
			findings[i].Path = strings.ReplaceAll(findings[i].Path, leaked, secret.Mask)
		}
	}
	return findings
}

// addedPassages returns the new names, runs of added lines and changed binary files.
func addedPassages(ctx context.Context, mirror *gitwt.Mirror, files []gitwt.FileDiff) ([]passage, error) {
	var passages []passage
	var binaries []string
	for _, file := range files {
		if file.Binary && file.BlobID() != "" {
			binaries = append(binaries, file.BlobID())
		}
	}
	contents, err := mirror.ReadBlobs(ctx, binaries)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if file.Status == gitwt.Added || file.Status == gitwt.Renamed {
			passages = append(passages, passage{path: file.Path, text: file.Path, kind: fileName})
		}
		if content, ok := contents[file.BlobID()]; ok {
			// Without its NULs, text in UTF-16 reads as plain text; with them, neighbouring strings stay apart.
			for _, text := range []string{string(content), strings.ReplaceAll(string(content), "\x00", "")} {
				passages = append(passages, passage{path: file.Path, text: text, kind: binaryContent})
			}
		}
		passages = append(passages, addedRuns(file)...)
	}
	return passages, nil
}

func addedRuns(file gitwt.FileDiff) []passage {
	var runs []passage
	for _, hunk := range file.Hunks {
		for i := 0; i < len(hunk.Lines); i++ {
			first := hunk.Lines[i].New
			var text strings.Builder
			for ; i < len(hunk.Lines) && hunk.Lines[i].IsAdded(); i++ {
				text.WriteString(hunk.Lines[i].Text + "\n")
			}
			if text.Len() > 0 {
				runs = append(runs, passage{path: file.Path, line: first, text: text.String()})
			}
		}
	}
	return runs
}

// ruled is the part of the passage that the rules read.
func (p passage) ruled() string {
	if p.kind == binaryContent {
		return p.text[:min(len(p.text), maxRuledBinary)]
	}
	return p.text
}

// finding reports what was found offset lines into the passage.
func (p passage) finding(offset int, what string) Finding {
	found := Finding{Path: p.path, Detail: "holds " + what + "; remove it, and read it from the environment instead"}
	switch p.kind {
	case addedLines:
		found.Line = p.line + offset
	case fileName:
		found.Detail = "its name holds " + what + "; rename or remove it"
	}
	return found
}
