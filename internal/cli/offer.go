package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/suggest"
	"github.com/atelier-works/factory/internal/work"
)

// offerSettings shows what is suggested for a repository, and returns what the person takes of it.
func (s *setup) offerSettings(ctx context.Context, talk dialogue, repo github.Repository) (config.RepoOverrides, error) {
	fmt.Fprintf(s.out, "Looking at %s...\n", repo.FullName)
	var host suggest.Host
	files, err := s.doc.Files(ctx, s.hub, repo)
	if _, own := files[config.RepoFile]; own {
		fmt.Fprintf(s.out, "  Its %s says what to run.\n", config.RepoFile)
		return config.RepoOverrides{}, nil
	}
	if err == nil {
		host, err = s.host()
	}
	switch {
	case ctx.Err() != nil:
		return config.RepoOverrides{}, errNoAnswer
	case err != nil: // suggestions are a courtesy, and `factory doctor` explains the cause
		fmt.Fprintf(s.out, "  No checks to suggest: %v\n", err)
		return config.RepoOverrides{}, nil
	}
	found := suggest.For(files, host)
	if len(found.Checks) == 0 {
		fmt.Fprintf(s.out, "%s  No checks to suggest; list them in its %s.\n", omissionsText(found.LeftOut), config.RepoFile)
		return config.RepoOverrides{}, nil
	}
	fmt.Fprint(s.out, suggestionText(found), omissionsText(found.LeftOut))
	if yes, err := talk.confirm(ctx, "Use these?", "yes"); !yes || err != nil {
		return config.RepoOverrides{}, err
	}
	taken := config.RepoOverrides{Setup: textsOf(found.Setup), Checks: textsOf(found.Checks)}
	if found.Image.Text != "" {
		taken.Image = &found.Image.Text
	}
	return taken, nil
}

func textsOf(entries []suggest.Entry) (texts []string) {
	for _, entry := range entries {
		texts = append(texts, entry.Text)
	}
	return texts
}

func suggestionText(found suggest.Suggestion) string {
	var text strings.Builder
	if found.Image.Text != "" {
		fmt.Fprintf(&text, "  image: %s  (from %s; %s)\n", found.Image.Text, found.Image.Source, found.HostLacks)
		// A repository's file must not open a host to uploads, so that is left to the operator.
		if registry := image.OwnRegistry(found.Image.Text); registry != "" {
			fmt.Fprintf(&text, "         It is pulled only once you add %s to sandbox.allow_hosts, which also lets commands reach that host.\n", registry)
		}
	}
	for _, command := range found.Setup {
		fmt.Fprintf(&text, "  setup: %s  (from %s)\n", command.Text, command.Source)
	}
	for _, command := range found.Checks {
		fmt.Fprintf(&text, "  check: %s  (from %s)\n", command.Text, command.Source)
	}
	return work.Printable(text.String())
}

func omissionsText(all []suggest.Omission) string {
	const shown = 15
	var text strings.Builder
	for _, omission := range all[:min(len(all), shown)] {
		fmt.Fprintf(&text, "  left out: %s  (from %s)\n            because %s\n", omission.Text, omission.Source, work.Line(omission.Why))
	}
	if len(all) > shown {
		fmt.Fprintf(&text, "  left out: %d more\n", len(all)-shown)
	}
	return work.Printable(text.String())
}
