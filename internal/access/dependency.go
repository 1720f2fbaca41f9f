package access

import (
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
)

// UpdatesDependencies reports whether a user is a bot whose pull requests are looked after. That gives its words no weight.
func UpdatesDependencies(cfg *config.Config, user github.User) bool {
	return cfg.DependencyUpdates.Enabled && user.Bot && listed(cfg.DependencyUpdates.Authors, user.Login)
}

// IsDependencyUpdate reports whether such a bot opened a pull request, from a branch of the repository itself.
func IsDependencyUpdate(cfg *config.Config, pull github.Pull) bool {
	return UpdatesDependencies(cfg, pull.Author) && !pull.Fork
}
