package claim

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// trigger is a label that starts an item.
type trigger struct {
	label    string
	workflow string // for an issue
	sure     bool   // otherwise only the repository's own file can say that there is such a workflow
}

// Labels lists the labels that start an item according to the config. A repository's own file can add more.
func Labels(cfg *config.Config) []string {
	return append(cfg.WorkflowLabels(), cfg.ReviewLabel, cfg.FixLabel)
}

// OwnLabels picks those of a repository's labels that may belong to a workflow in its own file, and not in the config.
func OwnLabels(cfg *config.Config, names []string) (own []string) {
	for _, label := range names {
		if name, sure := cfg.WorkflowOf(label, ""); name != "" && !sure {
			own = append(own, label)
		}
	}
	return own
}

// LabelsAmong picks those of a repository's labels that may start an item.
func LabelsAmong(cfg *config.Config, names []string) []string {
	labels := append(Labels(cfg), OwnLabels(cfg, names)...)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.ContainsFunc(labels, func(label string) bool { return strings.EqualFold(label, name) })
	})
}

// triggersOf picks the labels that may start an item of a kind.
func triggersOf(cfg *config.Config, perRepoKey string, kind work.Kind, labels []string) (triggers []trigger) {
	for _, label := range labels {
		switch {
		case kind == work.Issue:
			if name, sure := cfg.WorkflowOf(label, perRepoKey); name != "" {
				triggers = append(triggers, trigger{label: label, workflow: name, sure: sure})
			}
		case kind == work.PRReview && strings.EqualFold(label, cfg.ReviewLabel), kind == work.PRFix && strings.EqualFold(label, cfg.FixLabel):
			triggers = append(triggers, trigger{label: label, sure: true})
		}
	}
	return triggers
}

// perRepoKeyOf asks the database only where the answer can change what a label means.
func perRepoKeyOf(ctx context.Context, q *db.Queries, cfg *config.Config, repoID int64) (string, error) {
	if !cfg.HasWorkflowsPerRepo() {
		return "", nil
	}
	repo, err := q.Repo(ctx, repoID)
	if err != nil {
		return "", err
	}
	return q.PerRepoKey(ctx, repoID, cfg.PerRepoKeys(), repo.ConfigName)
}

// whyNoWorkflow returns a refusal if a label looks like a workflow's, and there is no such workflow.
// If the repository's file is invalid the label is accepted, so that its item reports what is wrong there.
func (a claimRun) whyNoWorkflow(ctx context.Context, t trigger) (string, error) {
	if t.sure {
		return "", nil
	}
	settings, err := a.Settings(ctx, a.r.Config, a.repo)
	if _, badFile := errors.AsType[*work.Stop](err); badFile {
		return "", nil
	}
	offers := a.r.Config.Offers(settings)
	if err != nil || slices.ContainsFunc(offers, func(offer config.Offer) bool { return offer.Name == t.workflow }) {
		return "", err
	}
	return "No workflow has the label " + work.Code(t.label) + ". `factory workflows " + a.repo.Name + "` lists those that there are. " +
		"Use one of their labels, or define this one and add its label again.", nil
}

// checkWorkflow refuses a submission for a workflow that cannot run, before its issue is created.
// If the repository cannot be read just now, the item finds out.
func (c *Claims) checkWorkflow(ctx context.Context, cfg *config.Config, s Submission) error {
	if s.Workflow == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, submitTimeout)
	defer cancel()
	settings, err := c.Settings(ctx, cfg, s.Repo)
	if err == nil {
		_, err = cfg.Plan(settings, s.Workflow)
	} else if _, badFile := errors.AsType[*work.Stop](err); !badFile {
		return nil
	}
	if err != nil {
		return work.Refuse("invalid", "workflow: "+err.Error())
	}
	return nil
}
