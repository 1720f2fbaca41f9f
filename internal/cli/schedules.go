package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) schedules() *cobra.Command {
	var pause api.Pause
	run := scheduleAction(a, "run", "Run a schedule once, also if it is off or frozen", struct{}{}, func(run api.Started) string {
		if !run.Started {
			return run.Name + " is running already.\n"
		}
		return "Started " + run.Name + ". `factory schedules` shows how it went.\n"
	})
	freeze := scheduleAction(a, "freeze", "Skip a schedule's ticks for a time", &pause, func(s view.Schedule) string {
		if s.FrozenUntil == nil {
			return "The freeze of " + s.Name + " is over already.\n"
		}
		return fmt.Sprintf("%s is frozen until %s. `factory schedules thaw %[1]s` ends that early.\n", s.Name, localTime(*s.FrozenUntil))
	})
	pauseFlags(freeze, &pause)
	thaw := scheduleAction(a, "thaw", "End a schedule's freeze", struct{}{}, func(s view.Schedule) string {
		return "Thawed " + s.Name + ".\n"
	})

	cmd := &cobra.Command{Use: "schedules", Short: "List, run, freeze and thaw the periodic jobs", Args: cobra.NoArgs}
	cmd.AddCommand(run, freeze, thaw)
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		list, err := client.Get[view.Schedules](ctx, c, "/schedules", nil)
		if err != nil {
			return err
		}
		return output(a, list, schedulesText)
	})
}

func scheduleAction[In, Out any](a *app, verb, short string, body In, text func(Out) string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}
	for _, schedule := range (config.Schedules{}).All() {
		cmd.ValidArgs = append(cmd.ValidArgs, schedule.Name) // for completion
	}
	return a.remote(cmd, func(ctx context.Context, c client.Client, args []string) error {
		if strings.Trim(args[0], "./") == "" { // these would name another route
			return usage(errors.New("name: give a schedule's name; `factory schedules` lists them"))
		}
		out, err := client.Post[Out](ctx, c, "/schedules/"+url.PathEscape(args[0])+"/"+verb, body)
		if err != nil {
			return err
		}
		return output(a, out, text)
	})
}

func schedulesText(list view.Schedules) string {
	return table("NAME\tCRON\tNEXT\tLAST\tSTATE", list.Schedules, func(s view.Schedule) []string {
		next, last := "-", "never"
		if s.NextRunAt != nil && (s.FrozenUntil == nil || s.NextRunAt.After(*s.FrozenUntil)) {
			next = ahead(*s.NextRunAt)
		}
		if s.LastRunAt != nil {
			last = ago(*s.LastRunAt)
		}
		return []string{s.Name, s.Cron, next, last, scheduleState(s)}
	})
}

func scheduleState(s view.Schedule) string {
	switch {
	case s.FrozenUntil != nil:
		return fmt.Sprintf("frozen until %s: %s", localTime(*s.FrozenUntil), s.FrozenReason)
	case s.LastError != "":
		return "failing: " + s.LastError
	case s.Running:
		return "running"
	case s.LastSkip != "":
		return "skipped: " + s.LastSkip
	case s.NextRunAt == nil:
		return "off"
	}
	return "ok"
}
