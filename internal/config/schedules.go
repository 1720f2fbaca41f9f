package config

// Schedules says when each periodic job runs.
type Schedules struct {
	PollIssues    Cron `json:"poll_issues" doc:"Look for labelled issues, and expire approvals."`
	PollPRs       Cron `json:"poll_prs" doc:"Look for labelled pull requests and for feedback."`
	WatchCI       Cron `json:"watch_ci" doc:"Read the checks of tracked pull requests."`
	CollectGitHub Cron `json:"collect_github" doc:"Refresh what factory knows from GitHub."`
	DailySummary  Cron `json:"daily_summary" doc:"Send the day's summary."`
	Audit         Cron `json:"audit" doc:"Start an audit."`
	Backup        Cron `json:"backup" doc:"Back up the database."`
	Cleanup       Cron `json:"cleanup" doc:"Delete what is past its retention."`
}

// Schedule is one of Schedules, under its key.
type Schedule struct {
	Name string
	Cron Cron
}

// All lists every schedule, those that are off included.
func (s Schedules) All() []Schedule {
	return []Schedule{
		{"poll_issues", s.PollIssues},
		{"poll_prs", s.PollPRs},
		{"watch_ci", s.WatchCI},
		{"collect_github", s.CollectGitHub},
		{"daily_summary", s.DailySummary},
		{"audit", s.Audit},
		{"backup", s.Backup},
		{"cleanup", s.Cleanup},
	}
}

func defaultSchedules() Schedules {
	return Schedules{
		PollIssues:    must(ParseCron("*/5 * * * * *")),
		PollPRs:       must(ParseCron("*/5 * * * * *")),
		WatchCI:       must(ParseCron("*/30 * * * * *")),
		CollectGitHub: must(ParseCron("0 */5 * * * *")),
		DailySummary:  must(ParseCron("0 0 9 * * *")),
		Audit:         must(ParseCron("0 30 9 * * 1")),
		Backup:        must(ParseCron("0 30 2 * * *")),
		Cleanup:       must(ParseCron("0 0 3 * * *")),
	}
}
