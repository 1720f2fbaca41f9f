// Package config reads factory's settings: the operator's file, a repository's
// .factory.yaml and the secrets in the environment.
//
// The types are the single source. Their tags give each key its name (json),
// its description (doc) and its rules (min, max, enum, format); the reader, the
// JSON Schema and the reference in the manual all follow from those.
package config

import (
	"time"

	"github.com/atelier-works/factory/internal/work"
)

// Config is the operator's settings. It holds no secret and survives a round
// trip through encoding/json unchanged.
type Config struct {
	Repos         []string `json:"repos" format:"repo" doc:"Repositories to serve, as owner/name or as a URL."`
	Owners        []Owner  `json:"owners" doc:"Users or organisations all of whose repositories are served. Each is a name, or keys that say more."`
	TriggerLabel  string   `json:"trigger_label" format:"label" doc:"The label that starts work on an issue."`
	ReviewLabel   string   `json:"review_label" format:"label" doc:"The label that asks for a review of a pull request."`
	FixLabel      string   `json:"fix_label" format:"label" doc:"The label that asks for a pull request's feedback to be addressed."`
	AllowedUsers  []string `json:"allowed_users" format:"login" doc:"Who may start and approve work. Empty means everyone with write access."`
	AllowedBots   []string `json:"allowed_bots" format:"login" doc:"Bots that are trusted like people."`
	MaxAttempts   int      `json:"max_attempts" min:"1" doc:"Drafts of the requirements before an issue goes to a person."`
	TrackedPRDays int      `json:"tracked_pr_days" min:"1" max:"36500" doc:"Days that someone else's pull request is watched after factory last worked on it."`
	Language      string   `json:"language" format:"word" doc:"The language that the agent writes in. With auto, it is the language of the issue."`
	Timezone      Zone     `json:"timezone" doc:"The IANA time zone of the schedules and of the daily budget."`

	PriorityLabels []string `json:"priority_labels" format:"label" doc:"Work with one of these labels goes first, and earlier labels before later ones. Letter case does not matter."`

	Schedules Schedules `json:"schedules" doc:"Each is a cron line of six fields, seconds first, or of the usual five, or off."`
	GitHub    GitHub    `json:"github" doc:"The GitHub server."`
	Git       Git       `json:"git" doc:"The author of factory's commits."`
	Discord   Discord   `json:"discord" doc:"Notifications, when DISCORD_WEBHOOK_URL is set."`
	Slack     Slack     `json:"slack" doc:"Notifications, when SLACK_WEBHOOK_URL is set."`
	Claude    Claude    `json:"claude" doc:"How Claude Code is run. The limits of a run, from concurrency to silence_timeout, hold for Codex too."`
	Codex     Codex     `json:"codex" doc:"How [Codex](agents.md) is run."`
	Agents    Agents    `json:"agents" doc:"Which [agent](agents.md) does what."`
	Budget    Budget    `json:"budget" doc:"Spending limits, in US dollars."`
	Approval  Approval  `json:"approval" doc:"Who approves, where, and for how long."`
	Implement Implement `json:"implement" doc:"From approved requirements to a pull request."`
	Review    Review    `json:"review" doc:"Reviews of factory's own pull requests."`
	CI        CI        `json:"ci" doc:"Repairs of factory's own pull requests."`
	Audit     Audit     `json:"audit" doc:"The periodic audit."`
	Sandbox   Sandbox   `json:"sandbox" doc:"What the agent and a repository's commands can reach."`
	Console   Console   `json:"console" doc:"The Console and the API."`
	Retention Retention `json:"retention" doc:"How long things are kept."`

	DependencyUpdates DependencyUpdates `json:"dependency_updates" doc:"Pull requests in which a bot [updates a dependency](dependency-updates.md)."`

	Prices map[string]Price `json:"prices" keys:"word" doc:"[Prices](providers.md#prices) by the model's name, each with input, cached_input and output in dollars for a million tokens."`

	MCPServers map[string]MCPServer `json:"mcp_servers" keys:"name" doc:"[MCP servers](agents.md#mcp-servers) by name, each with url and token_env or with command and args."`

	Workflows map[string]Workflow `json:"workflows" keys:"name" doc:"[Workflows](workflows.md) by name, for every repository. One may take the place of a built-in one."`

	PerRepo map[string]RepoOverrides `json:"per_repo" keys:"repo" doc:"Settings by owner/name. They win over the repository's own .factory.yaml, and follow it through a rename."`
}

// Owner is a user or organisation all of whose repositories are served.
type Owner struct {
	Name         string `json:"name" format:"owner" doc:"The login."`
	ID           int64  `json:"id" max:"9007199254740991" doc:"GitHub's numeric id of the owner, so that a name that changes hands is not trusted."`
	TokenEnv     string `json:"token_env" format:"variable" doc:"The variable that holds the token for this owner."`
	ReadTokenEnv string `json:"read_token_env" format:"variable" doc:"The variable that holds a read-only token for this owner."`
}

// GitHub says which server to use, and how fast.
type GitHub struct {
	URL             string `json:"url" format:"server" doc:"Any server but github.com and those under ghe.com is taken to have REST at /api/v3 and GraphQL at /api/graphql."`
	AppID           int64  `json:"app_id" max:"9007199254740991" doc:"The GitHub App whose key is in FACTORY_GITHUB_APP_KEY."`
	WritesPerMinute int    `json:"writes_per_minute" doc:"The average pace of writes, with a burst of 10. 0 turns pacing off."`
	Commands        bool   `json:"commands" doc:"Whether commands in comments, such as /factory fix, are obeyed."`
	StatusComment   bool   `json:"status_comment" doc:"Whether one comment on the issue, edited in place, says where the work stands."`
}

// Git names the author of factory's commits.
type Git struct {
	Name  string `json:"name" format:"identity" doc:"Empty means the GitHub account's name."`
	Email string `json:"email" format:"email" doc:"Empty means the GitHub account's address."`
}

// Discord shapes the notifications.
type Discord struct {
	Mute  []string          `json:"mute" format:"word" doc:"Names of events to leave out."`
	Users map[string]string `json:"users" keys:"login" format:"discord-id" doc:"For each GitHub login, the Discord user id to ping."`
}

// Slack shapes the notifications there.
type Slack struct {
	Mute  []string          `json:"mute" format:"word" doc:"Names of events to leave out."`
	Users map[string]string `json:"users" keys:"login" format:"slack-id" doc:"For each GitHub login, the Slack member id to ping."`
}

// Claude says how Claude Code is run.
type Claude struct {
	Command        string   `json:"command" format:"command" doc:"The program, as a name on PATH or a path."`
	Model          string   `json:"model" format:"word" doc:"The model that implements and fixes."`
	HeavyModel     string   `json:"heavy_model" format:"word" doc:"The model for requirements, reviews and audits."`
	Effort         string   `json:"effort" enum:",low,medium,high,xhigh,max" doc:"How hard the model thinks. Empty means Claude Code's default."`
	Concurrency    int      `json:"concurrency" min:"1" max:"1000" doc:"Agents that run at once on one instance."`
	MaxTurns       int      `json:"max_turns" min:"1" doc:"Turns in one run."`
	Timeout        Duration `json:"timeout" doc:"The longest that one run may take."`
	SilenceTimeout Duration `json:"silence_timeout" doc:"The longest that a run may print nothing."`
	AllowancePause float64  `json:"allowance_pause" format:"share" doc:"The used share of a subscription's window at which agent starts pause. With 1, all of it is used."`
	Overage        bool     `json:"overage" doc:"Whether runs may go on into a subscription's paid extra usage."`
}

// Budget limits spending.
type Budget struct {
	RunUSD   float64 `json:"run_usd" doc:"For one run of an agent."`
	ItemUSD  float64 `json:"item_usd" doc:"For a trigger and all its automatic follow-ups."`
	DailyUSD float64 `json:"daily_usd" doc:"For one day, which ends at midnight in the time zone."`
}

// Approval says who decides, where, and for how long they can.
type Approval struct {
	TTL          Duration `json:"ttl" doc:"How long a request waits before it expires."`
	SelfApproval bool     `json:"self_approval" doc:"Whether the person who started the work may approve it."`
	OnGitHub     bool     `json:"on_github" doc:"Whether drafts and the approvals of workflow steps are posted to the issue and can be decided there."`
	Links        bool     `json:"links" doc:"Whether notifications carry links that decide without signing in."`
}

// Implement bounds the work on approved requirements.
type Implement struct {
	Enabled      bool     `json:"enabled" doc:"When false, an issue ends once its requirements are approved."`
	MaxRounds    int      `json:"max_rounds" min:"1" doc:"Rounds of editing and checking."`
	MaxFiles     int      `json:"max_files" min:"1" doc:"A change to more files needs approval."`
	MaxDiffLines int      `json:"max_diff_lines" min:"1" doc:"A change of more lines needs approval."`
	CheckTimeout Duration `json:"check_timeout" doc:"The longest that one setup or check command may take."`
}

// Review says what happens to a pull request that factory opened.
type Review struct {
	Auto         bool     `json:"auto" doc:"Whether factory reviews them without being asked."`
	AutoFix      bool     `json:"auto_fix" doc:"Whether factory addresses feedback without being asked."`
	MaxFixRounds int      `json:"max_fix_rounds" doc:"Automatic fixes that are pushed to one pull request for factory's own findings and bots' reviews. A person's request uses up none."`
	Reviewers    []string `json:"reviewers" format:"reviewer" doc:"Logins, or teams as org/team, to ask for a review."`
}

// CI says which repairs factory makes by itself.
type CI struct {
	Fix          bool `json:"fix" doc:"Whether factory repairs failing checks."`
	MaxFixRounds int  `json:"max_fix_rounds" doc:"Repairs for one pull request."`
	FixConflicts bool `json:"fix_conflicts" doc:"Whether factory merges the base branch in: to resolve a conflict, to take in a mend of CI, or because the rules want the branch up to date."`
}

// DependencyUpdates says whose pull requests factory looks after without being asked.
type DependencyUpdates struct {
	Enabled bool     `json:"enabled" doc:"Whether factory reviews them, repairs their CI and says when they are ready."`
	Authors []string `json:"authors" format:"login" doc:"The bots. Only a GitHub App's account counts, never a user's."`
}

// Audit says where an audit's proposals go.
type Audit struct {
	Repo string `json:"repo" format:"repo" doc:"Where approved proposals are filed."`
}

// Sandbox says what untrusted commands can reach.
type Sandbox struct {
	Mode       string   `json:"mode" enum:"auto,bubblewrap,landlock,none" doc:"With auto, the strongest that works on the host."`
	AllowHosts []string `json:"allow_hosts" format:"host" doc:"Hosts to allow beyond the model and the usual package registries."`
	ReadPaths  []string `json:"read_paths" format:"directory" doc:"Toolchains outside the system directories."`

	ReadingShell bool `json:"reading_shell" doc:"Drafting and reviewing get a shell, in a tree that is thrown away. A fork's code is never run."`

	Concurrency int  `json:"concurrency" max:"1000" doc:"Setup and check commands that run at once on one instance. 0 is the number of processors."`
	CacheSize   Size `json:"cache_size" doc:"The disk space that prepared trees, images, package caches, submodules and LFS files may take together."`

	Mirrors Mirrors `json:"mirrors" doc:"Your company's [package registries](networks.md#mirrors). factory adds the token, so that no command sees it."`

	Limits Limits `json:"limits" doc:"What one run of the agent, of setup or of a check may take."`
}

// Console says where the Console and the API are served.
type Console struct {
	Listen        string `json:"listen" format:"listen" doc:"The address to listen on."`
	PublicURL     string `json:"public_url" format:"url" doc:"The address that people use, for links in notifications."`
	OAuthClientID string `json:"oauth_client_id" doc:"Turns on signing in with GitHub, together with FACTORY_OAUTH_CLIENT_SECRET."`
}

// Retention says how long things are kept.
type Retention struct {
	Items       Duration `json:"items" doc:"Finished items."`
	Transcripts Duration `json:"transcripts" doc:"Transcripts of runs."`
	Backups     int      `json:"backups" min:"1" doc:"The number of backups."`
}

// Default returns the settings that hold when there is no file.
func Default() *Config {
	return &Config{
		Repos:         []string{},
		Owners:        []Owner{},
		TriggerLabel:  "factory",
		ReviewLabel:   "factory:review",
		FixLabel:      "factory:fix",
		AllowedUsers:  []string{},
		AllowedBots:   []string{},
		MaxAttempts:   3,
		TrackedPRDays: 30,
		Language:      "auto",
		Timezone:      must(ParseZone("Asia/Tokyo")),
		Schedules:     defaultSchedules(),
		GitHub:        GitHub{URL: "https://github.com", WritesPerMinute: 60, Commands: true},
		Discord:       Discord{Mute: []string{}, Users: map[string]string{}},
		Slack:         Slack{Mute: []string{}, Users: map[string]string{}},
		Claude: Claude{
			Command: "claude", Model: "sonnet", HeavyModel: "opus", Concurrency: 4, MaxTurns: 80,
			Timeout: Duration(time.Hour), SilenceTimeout: Duration(15 * time.Minute), AllowancePause: 0.9,
		},
		Prices:   map[string]Price{},
		Codex:    Codex{Command: "codex"},
		Agents:   Agents{Requirements: work.Claude, Implement: work.Claude, Review: work.Claude},
		Budget:   Budget{RunUSD: 10, ItemUSD: 30, DailyUSD: 50},
		Approval: Approval{TTL: Duration(7 * day), SelfApproval: true},
		Implement: Implement{
			Enabled: true, MaxRounds: 5, MaxFiles: 60, MaxDiffLines: 3000,
			CheckTimeout: Duration(15 * time.Minute),
		},
		Review:    Review{Auto: true, AutoFix: true, MaxFixRounds: 3, Reviewers: []string{}},
		CI:        CI{Fix: true, MaxFixRounds: 2, FixConflicts: true},
		Sandbox:   Sandbox{Mode: "auto", AllowHosts: []string{}, ReadPaths: []string{}, ReadingShell: true, CacheSize: 20 << 30},
		Console:   Console{Listen: "127.0.0.1:8420"},
		Retention: Retention{Items: Duration(90 * day), Transcripts: Duration(30 * day), Backups: 7},
		Workflows: map[string]Workflow{},
		PerRepo:   map[string]RepoOverrides{},

		PriorityLabels: []string{},
		MCPServers:     map[string]MCPServer{},

		DependencyUpdates: DependencyUpdates{Authors: []string{"dependabot[bot]", "renovate[bot]"}},
	}
}

// Location returns the configured time zone.
func (c *Config) Location() *time.Location { return c.Timezone.Location() }

// must is for values written in this package, which its tests parse.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
