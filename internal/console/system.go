package console

import (
	"errors"
	"slices"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/pause"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

const systemPath = "/system"

type systemPage struct {
	Instances []view.Instance
	Schedules []view.Schedule
	Holds     []view.Hold
	Failures  []view.Failure
	Quotas    []github.Quota
	Repos     []work.Repo
}

func (c *Console) system(v *visit) error {
	if err := c.follow(v, view.Subject{System: true}, systemPath); err != nil {
		return err
	}
	ctx := v.Context()
	instances, instancesErr := c.View.Instances(ctx)
	schedules, schedulesErr := c.View.Schedules(ctx)
	holds, holdsErr := c.View.Holds(ctx, view.Page{})
	failures, failuresErr := c.View.Failures(ctx, 20)
	repos, reposErr := c.View.ReposAtWork(ctx)
	if err := errors.Join(instancesErr, schedulesErr, holdsErr, failuresErr, reposErr); err != nil {
		return err
	}
	return show(c, v, "system", "System", systemPage{
		Instances: instances, Schedules: schedules.Schedules, Holds: holds.Holds, Failures: failures, Quotas: c.Hub.Quotas(), Repos: repos,
	})
}

func pauseRequest(v *visit) (pause.Request, error) {
	length, err := config.ParseDuration(v.field("duration"))
	if err != nil {
		return pause.Request{}, invalid(work.Sentence(err.Error()))
	}
	return pause.Request{For: length.Std(), Reason: v.field("reason"), By: v.viewer.Name}, nil
}

func (c *Console) hold(v *visit) (string, error) {
	var repo work.Repo
	request, err := pauseRequest(v)
	if name := v.field("repo"); err == nil && name != "" {
		repo, err = c.FindRepo(v.Context(), name)
	}
	if err == nil {
		_, err = c.Pauses.Hold(v.Context(), repo, request)
	}
	return systemPath, err
}

func (c *Console) release(v *visit) (string, error) {
	return systemPath, c.Pauses.Release(v.Context(), v.id(), v.viewer.Name)
}

func (c *Console) steerSchedule(v *visit) (string, error) {
	ctx, name := v.Context(), v.PathValue("name")
	list, err := c.View.Schedules(ctx)
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(list.Schedules, func(s view.Schedule) bool { return s.Name == name }) {
		return "", errNotFound
	}
	switch v.PathValue("action") {
	case "run":
		_, err = c.Scheduler.RunNow(ctx, name)
	case "thaw":
		err = c.Pauses.Thaw(ctx, name, v.viewer.Name)
	case "freeze":
		var request pause.Request
		if request, err = pauseRequest(v); err == nil {
			err = c.Pauses.Freeze(ctx, name, request)
		}
	default:
		err = errNotFound
	}
	return systemPath, err
}
