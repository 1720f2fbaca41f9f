package doctor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

func (d *Doctor) missingLabels(ctx context.Context, client *github.Client, settings config.RepoSettings) ([]github.Label, error) {
	existing, err := client.Labels(ctx)
	if err != nil {
		return nil, err
	}
	wanted := []github.Label{
		{Name: d.Config.ReviewLabel, Color: "0e8a16", Description: "Have factory review this pull request"},
		{Name: d.Config.FixLabel, Color: "d93f0b", Description: "Have factory address this pull request's feedback"},
	}
	if settings.Workflows == nil { // the repository's file could not be read
		settings = d.Config.ForRepo(client.FullName(), settings)
	}
	for _, offer := range d.Config.Offers(settings) {
		if offer.Label != "" && offer.Refusal == "" {
			description := cmp.Or(offer.Description, "Have factory run the workflow "+offer.Name)
			wanted = append(wanted, github.Label{Name: offer.Label, Color: "5319e7", Description: work.Shorten(description, 100)})
		}
	}
	slices.SortFunc(wanted, func(a, b github.Label) int { return cmp.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(wanted, func(label github.Label) bool {
		return slices.ContainsFunc(existing, func(other github.Label) bool { return strings.EqualFold(other.Name, label.Name) })
	}), nil
}

func (e *exam) labels(ctx context.Context, client *github.Client, settings config.RepoSettings) Verdict {
	missing, err := e.missingLabels(ctx, client, settings)
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	if len(missing) == 0 {
		return ok("all exist")
	}
	var names []string
	for _, label := range missing {
		names = append(names, label.Name)
	}
	return warning("missing: "+strings.Join(names, ", "), "run `factory init --labels --repo "+client.FullName()+"`")
}

// CreateLabels adds those of factory's labels that a repository lacks, and returns their names.
func (d *Doctor) CreateLabels(ctx context.Context, hub *github.Hub, info github.Repository) (created []string, err error) {
	client := hub.Repo(info.ID, info.FullName)
	settings, _ := d.Settings(ctx, hub, info) // doctor says what is wrong with them
	missing, err := d.missingLabels(ctx, client, settings)
	for _, label := range missing {
		if err := client.CreateLabel(ctx, label); err == nil {
			created = append(created, label.Name)
		} else if !errors.Is(err, github.ErrLabelExists) {
			return created, err
		}
	}
	return created, err
}
