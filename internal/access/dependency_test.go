package access

import (
	"testing"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
)

func TestOnlyAListedBotsOwnBranchIsADependencyUpdate(t *testing.T) {
	cfg, bot := config.Default(), github.User{Login: "renovate[bot]", Bot: true}
	if IsDependencyUpdate(cfg, github.Pull{Author: bot}) {
		t.Error("it is on by default")
	}
	cfg.DependencyUpdates.Enabled = true
	for name, pull := range map[string]github.Pull{
		"the bot":     {Author: bot},
		"a fork":      {Author: bot, Fork: true},
		"a namesake":  {Author: github.User{Login: "renovate"}},
		"another bot": {Author: github.User{Login: "renovate-pro[bot]", Bot: true}},
	} {
		if got := IsDependencyUpdate(cfg, pull); got != (name == "the bot") {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
