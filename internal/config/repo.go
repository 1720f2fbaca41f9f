package config

import "strings"

// RepoFile is where a repository keeps its own settings.
const RepoFile = ".factory.yaml"

// RepoSettings says how to work in one repository.
type RepoSettings struct {
	Setup          []string          `json:"setup" format:"shell" doc:"Shell commands that run in the sandbox before the agent."`
	Checks         []string          `json:"checks" format:"shell" doc:"Shell commands that must pass."`
	Instructions   string            `json:"instructions" format:"prose" doc:"What Claude should know about this repository."`
	ProtectedPaths []string          `json:"protected_paths" format:"pattern" doc:"Paths whose change needs approval, beside the built-in ones."`
	BaseBranch     string            `json:"base_branch" format:"branch" doc:"The branch that pull requests go to. Empty means the default branch."`
	Draft          bool              `json:"draft" doc:"Whether pull requests open as drafts."`
	Env            map[string]string `json:"env" keys:"variable" format:"prose" doc:"Variables for the agent, setup and checks."`

	Services     []string `json:"services" format:"service" only:"operator" doc:"host:port pairs forwarded into the sandbox, such as a test database."`
	SetupSecrets []string `json:"setup_secrets" format:"variable" only:"operator" doc:"Names of the daemon's variables that are given to setup alone."`
}

// RepoOverrides is the operator's word on RepoSettings, whose descriptions and
// rules it shares. Nil is a key that the operator left out.
type RepoOverrides struct {
	Setup          []string          `json:"setup,omitzero"`
	Checks         []string          `json:"checks,omitzero"`
	Instructions   *string           `json:"instructions,omitzero"`
	ProtectedPaths []string          `json:"protected_paths,omitzero"`
	BaseBranch     *string           `json:"base_branch,omitzero"`
	Draft          *bool             `json:"draft,omitzero"`
	Env            map[string]string `json:"env,omitzero"`
	Services       []string          `json:"services,omitzero"`
	SetupSecrets   []string          `json:"setup_secrets,omitzero"`
}

// ForRepo returns the settings that hold for owner/name: those of its file,
// with every key that the operator set in per_repo replaced.
func (c *Config) ForRepo(name string, file RepoSettings) RepoSettings {
	for key, overrides := range c.PerRepo {
		if strings.EqualFold(key, name) {
			return overrides.over(file)
		}
	}
	return file
}

func (o RepoOverrides) over(s RepoSettings) RepoSettings {
	if o.Setup != nil {
		s.Setup = o.Setup
	}
	if o.Checks != nil {
		s.Checks = o.Checks
	}
	if o.Instructions != nil {
		s.Instructions = *o.Instructions
	}
	if o.ProtectedPaths != nil {
		s.ProtectedPaths = o.ProtectedPaths
	}
	if o.BaseBranch != nil {
		s.BaseBranch = *o.BaseBranch
	}
	if o.Draft != nil {
		s.Draft = *o.Draft
	}
	if o.Env != nil {
		s.Env = o.Env
	}
	s.Services, s.SetupSecrets = o.Services, o.SetupSecrets
	return s
}
