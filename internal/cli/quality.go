package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/atelier-works/factory/internal/view"
)

func (a *app) quality() *cobra.Command {
	return reportOfDays(a, "quality", "Say what came of factory's pull requests, by repository and model", qualityText)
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
