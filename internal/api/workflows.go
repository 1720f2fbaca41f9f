package api

import (
	"errors"
	"net/http"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *API) workflowRoutes() {
	route(a, http.MethodGet, "/workflows", "List the workflows in force", a.listWorkflows).
		with(query("repo", "string", "A served repository, as owner/name. Its own workflows are read from its default branch."))
}

func (a *API) listWorkflows(r *request, _ none) (view.Workflows, error) {
	cfg, name := a.Config(), r.repo()
	if name == "" || r.err != nil {
		return view.WorkflowsOf(cfg.Offers(cfg.ForRepo("", config.RepoSettings{}))), r.err
	}
	repo, err := a.FindRepo(r.Context(), name)
	if err != nil {
		return view.Workflows{}, err
	}
	settings, err := a.Stages.Spaces.Settings(r.Context(), cfg, repo)
	if stop, badFile := errors.AsType[*work.Stop](err); badFile {
		return view.Workflows{}, work.Refuse(stop.Reason.Code, stop.Reason.Message)
	} else if err != nil {
		return view.Workflows{}, &problem{http.StatusBadGateway, "repository_unread", "read " + repo.Name + ": " + err.Error() + "; try again"}
	}
	return view.WorkflowsOf(cfg.Offers(settings)), nil
}
