package config

import (
	"cmp"
	"fmt"
	"strings"
)

// RepoFile is where a repository keeps its own settings.
const RepoFile = ".factory.yaml"

// RepoSettings says how to work in one repository.
type RepoSettings struct {
	Image          string            `json:"image" format:"image" doc:"The [container image](images.md) in which setup, the checks and the agent run. Empty means the host's own tools."`
	Setup          []string          `json:"setup" format:"shell" doc:"Shell commands that run in the sandbox before the agent."`
	Checks         []string          `json:"checks" format:"shell" doc:"Shell commands that must pass."`
	Instructions   string            `json:"instructions" format:"prose" doc:"What the agent should know about this repository."`
	ProtectedPaths []string          `json:"protected_paths" format:"pattern" doc:"Paths whose change needs approval, beside the built-in ones."`
	BaseBranch     string            `json:"base_branch" format:"branch" doc:"The branch that pull requests go to. Empty means the default branch."`
	Draft          bool              `json:"draft" doc:"Whether pull requests open as drafts."`
	SignOff        bool              `json:"sign_off" doc:"Whether commits end in a Signed-off-by line."`
	BranchPrefix   string            `json:"branch_prefix" format:"branch_prefix" doc:"What the names of factory's branches begin with. Empty means factory/."`
	Env            map[string]string `json:"env" keys:"variable" format:"prose" doc:"Variables for the agent, setup and checks."`
	TestReports    []string          `json:"test_reports" format:"pattern" doc:"Paths of the JUnit XML files that the checks write."`
	TestPaths      []string          `json:"test_paths" format:"pattern" doc:"Paths that hold tests, beside the usual ones."`
	Proof          *bool             `json:"proof" doc:"Whether new tests are also run without the change, to show that they fail. It is on unless set to false."`
	LFS            []string          `json:"lfs" format:"pattern" doc:"Paths of the Git LFS files to fetch. The others stay pointers."`

	Model      string `json:"model" format:"word" doc:"The model that implements and fixes. Empty means claude.model."`
	HeavyModel string `json:"heavy_model" format:"word" doc:"The model for requirements and reviews. Empty means claude.heavy_model."`
	Effort     string `json:"effort" enum:",low,medium,high,xhigh,max" doc:"How hard the model thinks. Empty means claude.effort."`

	Workflows map[string]Workflow `json:"workflows" keys:"name" doc:"[Workflows](workflows.md) by name. They join the operator's and the built-in ones, and take the place of those of the same name."`

	Services          []string `json:"services" format:"service" only:"operator" doc:"host:port pairs forwarded into the sandbox, such as a test database."`
	SetupSecrets      []string `json:"setup_secrets" format:"variable" only:"operator" doc:"Names of the daemon's variables that are given to setup alone."`
	PrivateSubmodules []string `json:"private_submodules" format:"repo" only:"operator" doc:"Repositories that factory's credential may fetch as submodules."`
	MCP               []string `json:"mcp" format:"name" only:"operator" doc:"Names from mcp_servers, whose tools the agent gets."`
}

// WantsProof reports whether proof is on.
func (s RepoSettings) WantsProof() bool { return s.Proof == nil || *s.Proof }

// Prefix is what the names of factory's branches begin with.
func (s RepoSettings) Prefix() string { return cmp.Or(s.BranchPrefix, "factory/") }

// Branch is where an item's work on an issue is pushed.
func (s RepoSettings) Branch(issue int, itemID int64) string {
	return fmt.Sprintf("%sissue-%d-wi-%d", s.Prefix(), issue, itemID)
}

// RepoOverrides is the operator's word on RepoSettings, whose descriptions and
// rules it shares. Nil is a key that the operator left out.
type RepoOverrides struct {
	Image             *string             `json:"image,omitzero"`
	Setup             []string            `json:"setup,omitzero"`
	Checks            []string            `json:"checks,omitzero"`
	Instructions      *string             `json:"instructions,omitzero"`
	ProtectedPaths    []string            `json:"protected_paths,omitzero"`
	BaseBranch        *string             `json:"base_branch,omitzero"`
	Draft             *bool               `json:"draft,omitzero"`
	SignOff           *bool               `json:"sign_off,omitzero"`
	BranchPrefix      *string             `json:"branch_prefix,omitzero"`
	Env               map[string]string   `json:"env,omitzero"`
	TestReports       []string            `json:"test_reports,omitzero"`
	TestPaths         []string            `json:"test_paths,omitzero"`
	Proof             *bool               `json:"proof,omitzero"`
	LFS               []string            `json:"lfs,omitzero"`
	Model             *string             `json:"model,omitzero"`
	HeavyModel        *string             `json:"heavy_model,omitzero"`
	Effort            *string             `json:"effort,omitzero"`
	Workflows         map[string]Workflow `json:"workflows,omitzero"`
	Services          []string            `json:"services,omitzero"`
	SetupSecrets      []string            `json:"setup_secrets,omitzero"`
	PrivateSubmodules []string            `json:"private_submodules,omitzero"`
	MCP               []string            `json:"mcp,omitzero"`
}

// ForRepo returns the settings that hold for owner/name: those of its file, with every
// key that the operator set in per_repo replaced. Workflows are replaced one by one.
func (c *Config) ForRepo(name string, file RepoSettings) RepoSettings {
	for key, overrides := range c.PerRepo {
		if strings.EqualFold(key, name) {
			file.Workflows = c.workflowsOver(file.Workflows, overrides.Workflows)
			return overrides.over(file)
		}
	}
	file.Workflows = c.workflowsOver(file.Workflows, nil)
	return file
}

// PerRepoKeys returns the keys of per_repo in lower case. It is never nil, which SQL would take for unknown.
func (c *Config) PerRepoKeys() []string {
	keys := []string{}
	for key := range c.PerRepo {
		keys = append(keys, strings.ToLower(key))
	}
	return keys
}

func (o RepoOverrides) over(s RepoSettings) RepoSettings {
	for setting, override := range map[*[]string][]string{
		&s.Setup: o.Setup, &s.Checks: o.Checks, &s.ProtectedPaths: o.ProtectedPaths,
		&s.TestReports: o.TestReports, &s.TestPaths: o.TestPaths, &s.LFS: o.LFS,
	} {
		if override != nil {
			*setting = override
		}
	}
	if o.Env != nil {
		s.Env = o.Env
	}
	s.Image = *cmp.Or(o.Image, &s.Image)
	s.Instructions, s.BaseBranch = *cmp.Or(o.Instructions, &s.Instructions), *cmp.Or(o.BaseBranch, &s.BaseBranch)
	s.Draft, s.Proof = *cmp.Or(o.Draft, &s.Draft), cmp.Or(o.Proof, s.Proof)
	s.SignOff, s.BranchPrefix = *cmp.Or(o.SignOff, &s.SignOff), *cmp.Or(o.BranchPrefix, &s.BranchPrefix)
	s.Model, s.HeavyModel, s.Effort = *cmp.Or(o.Model, &s.Model), *cmp.Or(o.HeavyModel, &s.HeavyModel), *cmp.Or(o.Effort, &s.Effort)
	s.Services, s.SetupSecrets, s.PrivateSubmodules, s.MCP = o.Services, o.SetupSecrets, o.PrivateSubmodules, o.MCP
	return s
}
