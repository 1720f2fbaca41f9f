package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/github"
)

func (d *Doctor) missingLabels(ctx context.Context, client *github.Client) ([]github.Label, error) {
	existing, err := client.Labels(ctx)
	if err != nil {
		return nil, err
	}
	wanted := []github.Label{
		{Name: d.Config.TriggerLabel, Color: "5319e7", Description: "Have factory draft requirements and implement them"},
		{Name: d.Config.ReviewLabel, Color: "0e8a16", Description: "Have factory review this pull request"},
		{Name: d.Config.FixLabel, Color: "d93f0b", Description: "Have factory address this pull request's feedback"},
	}
	return slices.DeleteFunc(wanted, func(label github.Label) bool {
		return slices.ContainsFunc(existing, func(other github.Label) bool { return strings.EqualFold(other.Name, label.Name) })
	}), nil
}

func (e *exam) labels(ctx context.Context, client *github.Client) Verdict {
	missing, err := e.missingLabels(ctx, client)
	if err != nil {
		return failedWith(err, retryGitHub)
	}
	if len(missing) == 0 {
		return ok("all three exist")
	}
	var names []string
	for _, label := range missing {
		names = append(names, label.Name)
	}
	return warning("missing: "+strings.Join(names, ", "), "run `factory init --labels --repo "+client.FullName()+"`")
}

// CreateLabels adds those of factory's labels that a repository lacks, and returns their names.
func (d *Doctor) CreateLabels(ctx context.Context, client *github.Client) (created []string, err error) {
	missing, err := d.missingLabels(ctx, client)
	for _, label := range missing {
		if err := client.CreateLabel(ctx, label); err == nil {
			created = append(created, label.Name)
		} else if !errors.Is(err, github.ErrLabelExists) {
			return created, err
		}
	}
	return created, err
}
