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

func (a *app) quality() *cobra.Command {
	cmd := &cobra.Command{Use: "quality", Short: "Say what came of factory's pull requests, by repository and model", Args: cobra.NoArgs}
	days := cmd.Flags().Int("days", view.DefaultCostDays, "cover the last `N` days, today included")
	return a.remote(cmd, func(ctx context.Context, c client.Client, _ []string) error {
		quality, err := client.Get[view.Quality](ctx, c, "/quality", url.Values{"days": {strconv.Itoa(*days)}})
		if err != nil {
			return err
		}
		return output(a, quality, qualityText)
	})
}

func qualityText(quality view.Quality) string {
	since := quality.Since.Format("2 Jan 2006")
	if quality.Total.Merged.Of == 0 {
		return "None of factory's pull requests was merged or closed since " + since + ".\n"
	}
	quality.Total.Name = "(all)"
	return "factory's pull requests that were merged or closed since " + since + ":\n" +
		recordTable("REPOSITORY", append([]view.Record{quality.Total}, quality.ByRepo...)) + recordTable("MODEL", quality.ByModel) +
		"\nUnaided: merged with no commit by anyone else, and no request for a change by a person.\n"
}

func recordTable(heading string, records []view.Record) string {
	rate := func(r view.Rate) string { return fmt.Sprintf("%s (%d of %d)", r.Percent(), r.Count, r.Of) }
	return "\n" + table(heading+"\tMERGED\tUNAIDED\tVERIFIED\tPROVEN\tEACH MERGE", records, func(r view.Record) []string {
		perMerge := "–"
		if r.PerMerge != nil {
			perMerge = money(*r.PerMerge, false)
		}
		return []string{cmp.Or(r.Name, "(unknown)"), rate(r.Merged), rate(r.Unaided), rate(r.Verified), rate(r.Proven), perMerge}
	})
}
