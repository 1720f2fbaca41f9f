package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// scanner looks for secrets in one change. It holds the rules only for that long.
type scanner struct {
	known   *secret.Masker
	rules   Rules
	ignored []string // fingerprints from .gitleaksignore
	inNames []string // what the rules found in file names
}

func newScanner(ctx context.Context, mirror *gitwt.Mirror, policy Policy) (*scanner, error) {
	ignored, err := readSettings(ctx, mirror, policy.Default, ".gitleaksignore")
	if err != nil && !errors.Is(err, gitwt.ErrNoFile) && !errors.Is(err, gitwt.ErrTooLarge) {
		return nil, err
	}
	s := &scanner{known: policy.Known}
	for line := range strings.Lines(string(ignored)) {
		s.ignored = append(s.ignored, strings.TrimSpace(line))
	}
	s.rules, err = ReadRules(ctx, mirror, policy.Default)
	return s, err
}

// unapplied asks a person, since the change may hold a secret that only the repository's own rules would find.
func (s *scanner) unapplied() []Finding {
	if s.rules.Invalid == nil {
		return nil
	}
	return []Finding{{Always: true, Detail: "the default branch's .gitleaks.toml is invalid (" + work.Code(s.rules.Invalid.Error()) +
		"), so its own rules for secrets were not applied; look for such secrets in the change, and mend the file"}}
}

func (s *scanner) scan(ctx context.Context, mirror *gitwt.Mirror, files []gitwt.FileDiff) ([]Finding, error) {
	passages, err := addedPassages(ctx, mirror, files)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	detector, err := s.detector(passages)
	if err != nil {
		return nil, fmt.Errorf("load the rules for secrets: %w", err)
	}
	var found []Finding
	for p := range passages {
		if len(found) >= maxFindings {
			break
		}
		if s.known.Contains(p.text) {
			lines := strings.Split(p.text, "\n")
			found = append(found, p.finding(max(slices.IndexFunc(lines, s.known.Contains), 0), "one of factory's own secrets"))
			continue
		}
		if p.kind == binaryRest {
			continue
		}
		fragment := detect.Fragment{Raw: p.text, FilePath: p.path} //nolint:staticcheck // its successor is not accepted yet
		for _, leak := range detector.DetectContext(ctx, fragment) {
			finding := p.finding(leak.StartLine, "what looks like a secret (rule "+leak.RuleID+")")
			if s.rules.Invalid != nil {
				finding.Detail += " (the default branch's .gitleaks.toml is invalid, so its allow-list does not apply)"
			}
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

func (s *scanner) detector(passages iter.Seq[passage]) (*detect.Detector, error) {
	rules := s.rules.inForce
	var unseen []string
	for _, rule := range rules.Rules {
		unseen = append(unseen, lowered(rule.Keywords)...)
	}
	for p := range passages {
		if p.kind != binaryRest {
			text := strings.ToLower(p.text)
			unseen = slices.DeleteFunc(unseen, func(keyword string) bool { return strings.Contains(text, keyword) })
		}
	}
	compiled, err := rules.compile(func(keyword string) bool { return !slices.Contains(unseen, keyword) })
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
