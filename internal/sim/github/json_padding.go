package github

import "time"

// These are the fields that GitHub's description requires and the simulator does
// not model. Nothing sets them: their zero values are valid.

type userPadding struct {
	AvatarURL         link   `json:"avatar_url"`
	EventsURL         link   `json:"events_url"`
	FollowersURL      link   `json:"followers_url"`
	FollowingURL      link   `json:"following_url"`
	GistsURL          link   `json:"gists_url"`
	OrganizationsURL  link   `json:"organizations_url"`
	ReceivedEventsURL link   `json:"received_events_url"`
	ReposURL          link   `json:"repos_url"`
	StarredURL        link   `json:"starred_url"`
	SubscriptionsURL  link   `json:"subscriptions_url"`
	GravatarID        string `json:"gravatar_id"`
	SiteAdmin         bool   `json:"site_admin"`
}

type profilePadding struct {
	stamps
	Bio         null `json:"bio"`
	Blog        null `json:"blog"`
	Company     null `json:"company"`
	Email       null `json:"email"`
	Hireable    null `json:"hireable"`
	Location    null `json:"location"`
	Name        null `json:"name"`
	Followers   int  `json:"followers"`
	Following   int  `json:"following"`
	PublicGists int  `json:"public_gists"`
	PublicRepos int  `json:"public_repos"`
}

type repoPadding struct {
	ArchiveURL       link      `json:"archive_url"`
	AssigneesURL     link      `json:"assignees_url"`
	BlobsURL         link      `json:"blobs_url"`
	BranchesURL      link      `json:"branches_url"`
	CloneURL         link      `json:"clone_url"`
	CollaboratorsURL link      `json:"collaborators_url"`
	CommentsURL      link      `json:"comments_url"`
	CommitsURL       link      `json:"commits_url"`
	CompareURL       link      `json:"compare_url"`
	ContentsURL      link      `json:"contents_url"`
	ContributorsURL  link      `json:"contributors_url"`
	DeploymentsURL   link      `json:"deployments_url"`
	DownloadsURL     link      `json:"downloads_url"`
	EventsURL        link      `json:"events_url"`
	ForksURL         link      `json:"forks_url"`
	GitURL           link      `json:"git_url"`
	GitCommitsURL    link      `json:"git_commits_url"`
	GitRefsURL       link      `json:"git_refs_url"`
	GitTagsURL       link      `json:"git_tags_url"`
	HooksURL         link      `json:"hooks_url"`
	IssueCommentURL  link      `json:"issue_comment_url"`
	IssueEventsURL   link      `json:"issue_events_url"`
	IssuesURL        link      `json:"issues_url"`
	KeysURL          link      `json:"keys_url"`
	LabelsURL        link      `json:"labels_url"`
	LanguagesURL     link      `json:"languages_url"`
	MergesURL        link      `json:"merges_url"`
	MilestonesURL    link      `json:"milestones_url"`
	NotificationsURL link      `json:"notifications_url"`
	PullsURL         link      `json:"pulls_url"`
	ReleasesURL      link      `json:"releases_url"`
	SSHURL           link      `json:"ssh_url"`
	StargazersURL    link      `json:"stargazers_url"`
	StatusesURL      link      `json:"statuses_url"`
	SubscribersURL   link      `json:"subscribers_url"`
	SubscriptionURL  link      `json:"subscription_url"`
	SVNURL           link      `json:"svn_url"`
	TagsURL          link      `json:"tags_url"`
	TeamsURL         link      `json:"teams_url"`
	TreesURL         link      `json:"trees_url"`
	Description      null      `json:"description"`
	Homepage         null      `json:"homepage"`
	Language         null      `json:"language"`
	License          null      `json:"license"`
	MirrorURL        null      `json:"mirror_url"`
	Disabled         bool      `json:"disabled"`
	HasDiscussions   bool      `json:"has_discussions"`
	HasDownloads     bool      `json:"has_downloads"`
	HasPages         bool      `json:"has_pages"`
	HasProjects      bool      `json:"has_projects"`
	HasWiki          bool      `json:"has_wiki"`
	Forks            int       `json:"forks"`
	ForksCount       int       `json:"forks_count"`
	NetworkCount     int       `json:"network_count"`
	OpenIssues       int       `json:"open_issues"`
	OpenIssuesCount  int       `json:"open_issues_count"`
	Size             int       `json:"size"`
	StargazersCount  int       `json:"stargazers_count"`
	SubscribersCount int       `json:"subscribers_count"`
	Watchers         int       `json:"watchers"`
	WatchersCount    int       `json:"watchers_count"`
	PushedAt         time.Time `json:"pushed_at"`
}

type labelPadding struct {
	Default    bool `json:"default"`
	ArchivedAt null `json:"archived_at"`
	ArchivedBy null `json:"archived_by"`
}

type topicPadding struct {
	CommentsURL link `json:"comments_url"`
	Milestone   null `json:"milestone"`
}

type issuePadding struct {
	EventsURL     link `json:"events_url"`
	LabelsURL     link `json:"labels_url"`
	RepositoryURL link `json:"repository_url"`
}

type pullLinkPadding struct {
	URL      link `json:"url"`
	DiffURL  link `json:"diff_url"`
	PatchURL link `json:"patch_url"`
}

type eventPadding struct {
	CommitID              null `json:"commit_id"`
	CommitURL             null `json:"commit_url"`
	PerformedViaGitHubApp null `json:"performed_via_github_app"`
}

type pullPadding struct {
	CommitsURL        link `json:"commits_url"`
	DiffURL           link `json:"diff_url"`
	IssueURL          link `json:"issue_url"`
	PatchURL          link `json:"patch_url"`
	ReviewCommentURL  link `json:"review_comment_url"`
	ReviewCommentsURL link `json:"review_comments_url"`
	StatusesURL       link `json:"statuses_url"`
	AutoMerge         null `json:"auto_merge"`
	Links             struct {
		Comments       href `json:"comments"`
		Commits        href `json:"commits"`
		HTML           href `json:"html"`
		Issue          href `json:"issue"`
		ReviewComment  href `json:"review_comment"`
		ReviewComments href `json:"review_comments"`
		Self           href `json:"self"`
		Statuses       href `json:"statuses"`
	} `json:"_links"`
}

type pullDetailPadding struct {
	Additions           int  `json:"additions"`
	ChangedFiles        int  `json:"changed_files"`
	Commits             int  `json:"commits"`
	Deletions           int  `json:"deletions"`
	ReviewComments      int  `json:"review_comments"`
	MaintainerCanModify bool `json:"maintainer_can_modify"`
}

type teamPadding struct {
	MembersURL      link   `json:"members_url"`
	RepositoriesURL link   `json:"repositories_url"`
	Name            string `json:"name"`
	Permission      string `json:"permission"`
	Description     null   `json:"description"`
	Parent          null   `json:"parent"`
}

type reviewPadding struct {
	PullRequestURL link `json:"pull_request_url"`
	Links          struct {
		HTML        href `json:"html"`
		PullRequest href `json:"pull_request"`
		Self        href `json:"self"`
	} `json:"_links"`
}

type checkPadding struct {
	App          null `json:"app"`
	ExternalID   null `json:"external_id"`
	PullRequests none `json:"pull_requests"`
}

type outputPadding struct {
	AnnotationsURL   link `json:"annotations_url"`
	AnnotationsCount int  `json:"annotations_count"`
	Text             null `json:"text"`
}

type jobPadding struct {
	RunURL          link      `json:"run_url"`
	HeadBranch      null      `json:"head_branch"`
	RunnerGroupID   null      `json:"runner_group_id"`
	RunnerGroupName null      `json:"runner_group_name"`
	RunnerID        null      `json:"runner_id"`
	RunnerName      null      `json:"runner_name"`
	WorkflowName    null      `json:"workflow_name"`
	Labels          none      `json:"labels"`
	CreatedAt       time.Time `json:"created_at"`
}

type runPadding struct {
	ArtifactsURL  link   `json:"artifacts_url"`
	CancelURL     link   `json:"cancel_url"`
	CheckSuiteURL link   `json:"check_suite_url"`
	JobsURL       link   `json:"jobs_url"`
	LogsURL       link   `json:"logs_url"`
	RerunURL      link   `json:"rerun_url"`
	WorkflowURL   link   `json:"workflow_url"`
	DisplayTitle  string `json:"display_title"`
	Path          string `json:"path"`
	HeadBranch    null   `json:"head_branch"`
	HeadCommit    null   `json:"head_commit"`
	PullRequests  none   `json:"pull_requests"`
}

type installationPadding struct {
	stamps
	AccessTokensURL link `json:"access_tokens_url"`
	HTMLURL         link `json:"html_url"`
	RepositoriesURL link `json:"repositories_url"`
	SingleFileName  null `json:"single_file_name"`
	SuspendedAt     null `json:"suspended_at"`
	SuspendedBy     null `json:"suspended_by"`
	Events          none `json:"events"`
}

// enterprisePadding is for the account of an installation, which has to pass for an enterprise as well.
type enterprisePadding struct {
	stamps
	Name string `json:"name"`
	Slug string `json:"slug"`
}
