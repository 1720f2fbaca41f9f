package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *app) workflows() *cobra.Command {
	var file string
	cmd := a.withJSONFlag(&cobra.Command{
		Use:   "workflows [OWNER/NAME]",
		Short: "List the workflows in force, with their steps",
		Long: "List the workflows in force, with their steps. With a repository, those of its " + config.RepoFile + " are among them.\n" +
			"It asks the running daemon. Without one, or with --config or --file, it checks the files itself.",
		Example: "  factory workflows owner/name\n  factory workflows --file " + config.RepoFile,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var repo string
			if len(args) > 0 {
				if repo, err = config.ParseRepo(args[0]); err != nil {
					return usage(err)
				}
			}
			list, answered, err := a.daemonsWorkflows(cmd.Context(), repo, file)
			if !answered {
				list, err = a.localWorkflows(cmd.Context(), repo, file)
			}
			if err != nil {
				return err
			}
			return output(a, list, workflowsText)
		},
	})
	cmd.Flags().StringVar(&file, "file", "", "take `FILE` for the repository's "+config.RepoFile+", to check it before it is pushed")
	return cmd
}

func (a *app) daemonsWorkflows(ctx context.Context, repo, file string) (list view.Workflows, answered bool, err error) {
	c, err := a.client()
	if err != nil || file != "" || a.configPath != "" {
		return list, false, nil
	}
	list, err = client.Get[view.Workflows](ctx, c, "/workflows", url.Values{"repo": {repo}})
	_, refused := errors.AsType[*client.Error](err)
	return list, err == nil || refused || os.Getenv("FACTORY_URL") != "", err
}

func (a *app) localWorkflows(ctx context.Context, repo, file string) (view.Workflows, error) {
	cfg, err := config.Load(a.configPath)
	if err != nil {
		return view.Workflows{}, usage(err)
	}
	settings := cfg.ForRepo(repo, config.RepoSettings{})
	switch {
	case file != "":
		settings, err = cfg.LoadRepoFile(repo, file)
		err = usage(err)
	case repo != "":
		settings, err = a.fetchSettings(ctx, cfg, repo)
	}
	if err != nil {
		return view.Workflows{}, err
	}
	return view.WorkflowsOf(cfg.Offers(settings)), nil
}

func (a *app) fetchSettings(ctx context.Context, cfg *config.Config, repo string) (config.RepoSettings, error) {
	doc, err := a.newDoctor(cfg)
	if err != nil {
		return config.RepoSettings{}, err
	}
	hub, err := doc.OpenHub(ctx)
	if err != nil {
		return config.RepoSettings{}, err
	}
	info, err := hub.Lookup(ctx, repo)
	if err != nil {
		return config.RepoSettings{}, err
	}
	return doc.Settings(ctx, hub, info)
}

func workflowsText(list view.Workflows) string {
	var parts []string
	for _, w := range list.Workflows {
		text := fmt.Sprintf("%s  (%s; label: %s)\n", w.Name, w.From, cmp.Or(w.Label, "none"))
		if w.Description != "" {
			text += indent(w.Description)
		}
		if w.Schedule != "" {
			text += indent(fmt.Sprintf("Schedule: %s, with the issue %q.", w.Schedule, w.Title))
		}
		if w.Refusal != "" {
			text += indent("Refused: " + w.Refusal + ".")
		}
		parts = append(parts, text+indent(table("", w.Steps, func(s view.Step) []string { return append(stepRow(s), s.Options()) })))
	}
	return strings.Join(parts, "\n")
}

func stepRow(s view.Step) []string {
	name, does := s.Name, string(s.Kind)
	if s.Parallel != "" {
		name = s.Parallel + "/" + name
	}
	if s.Text != "" {
		does += ": " + work.Shorten(work.Line(s.Text), 50)
	} else if s.Name == does {
		does = ""
	}
	return []string{name, does}
}

// stepsText is an item's steps, and then what each wrote or failed with.
func stepsText(it view.ItemDetail) string {
	parts := []string{table("", it.Steps, func(s view.ItemStep) []string {
		mark := map[string]string{"current": "> ", "stopped": "> "}[s.State]
		return append([]string{cmp.Or(mark, "  ") + s.State}, stepRow(s.Step)...)
	})}
	for _, s := range it.Steps {
		waits := s.State == "current" && it.Status == work.AwaitingApproval // the request shows it
		if told := post.Blocks(s.Summary, s.Document, s.Failure); told != "" && !waits {
			parts = append(parts, s.Name+":\n"+indent(told))
		}
	}
	return strings.Join(parts, "\n")
}
