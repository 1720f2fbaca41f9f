package config

import "slices"

// Identifiers lists the names by which the config finds things on GitHub.
func (c *Config) Identifiers() []string {
	names := slices.Concat(c.Repos, c.AllowedUsers, c.AllowedBots, c.Review.Reviewers,
		[]string{c.TriggerLabel, c.ReviewLabel, c.FixLabel, c.GitHub.URL, c.Git.Name, c.Git.Email, c.Audit.Repo})
	for _, owner := range c.Owners {
		names = append(names, owner.Name)
	}
	for name := range c.PerRepo {
		settings := c.ForRepo(name, RepoSettings{})
		names = append(append(names, name, settings.BaseBranch, settings.BranchPrefix), settings.PrivateSubmodules...)
	}
	return names
}
