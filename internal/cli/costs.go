package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
)

func (a *app) costs() *cobra.Command {
	return reportOfDays(a, "costs", "Sum what the agents have cost, by day, repository, stage and model", costsText)
}

// reportOfDays makes a command that prints what the route of its name says about the last days.
func reportOfDays[T any](a *app, name, short string, text func(T) string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	days := cmd.Flags().Int("days", view.DefaultCostDays, "cover the last `N` days, today included")
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		report, err := client.Get[T](ctx, c, "/"+name, url.Values{"days": {strconv.Itoa(*days)}})
		if err != nil {
			return err
		}
		return output(a, report, text)
	})
}

func costsText(costs view.Costs) string {
	text := fmt.Sprintf("Today (%s): %s of %s\nSince %s: %s\n",
		costs.Timezone, money(costs.TodayUSD, costs.Estimated), money(costs.Budget.DailyUSD, false),
		costs.Since.Format("2 Jan 2006"), money(costs.TotalUSD, costs.Estimated))
	if len(costs.ByDay) == 0 {
		return text
	}
	text += costTable("DAY", costs.ByDay) + costTable("REPOSITORY", costs.ByRepo) +
		costTable("STAGE", costs.ByStage) + costTable("MODEL", costs.ByModel)
	if costs.Estimated {
		text += "\n~ marks an estimate: a subscription paid for some of the runs.\n"
	}
	return text
}

func costTable(heading string, costs []view.Cost) string {
	return "\n" + table(heading+"\tRUNS\tCOST", costs, func(cost view.Cost) []string {
		return []string{cmp.Or(cost.Name, "(none)"), strconv.FormatInt(cost.Runs, 10), money(cost.CostUSD, cost.Estimated)}
	})
}
