package operations_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/github"
)

func TestNoticesStandOnceAndClearThemselves(t *testing.T) {
	t.Parallel()
	const expiring, mistyped = "github_token_expiring", "discord_mute_unknown"
	w := rig.New(t, rig.Options{})
	token := func(lasts time.Duration) string {
		return w.Account.NewToken(github.TokenOptions{Expires: time.Now().Add(lasts)})
	}
	w.Env["GITHUB_TOKEN"] = token(72 * time.Hour)
	w.Config.Discord.Mute = []string{"Claimed", "pr_opened"}
	w.Config.Discord.Users = map[string]string{"Maintainer": "123456789012345678"}
	d := w.Serve()

	warning := d.AwaitNotice(expiring)
	rig.Contains(t, "the notice", d.AwaitNotice(mistyped).Message, "no event pr_opened", "pr_open ")
	w.AwaitMessage("token is about to expire")
	rig.Contains(t, "notices", d.Run("notices"), expiring, "Replace it")
	d.Run("notices", "resolve", fmt.Sprint(warning.ID))

	d.Stop()
	d.Start()
	issue := w.Label("Greet", "Say hello.")
	w.AwaitMessage(w.Ref(issue.Number), "has a draft waiting")
	rig.Equal(t, "warnings after a restart", len(w.Messages("token is about to expire")), 1)
	rig.Equal(t, "resolved notices that came back", len(d.Notices(expiring)), 0)
	rig.Equal(t, "notices of the mistyped name", len(d.Notices(mistyped)), 1)
	rig.Equal(t, "muted messages", len(w.Messages(w.Ref(issue.Number)+" claimed")), 0)
	for _, message := range w.Discord.Messages() {
		needed := strings.Contains(message.Text(), "has a draft waiting")
		rig.Equal(t, "a ping in "+message.Text(), message.Content == "<@123456789012345678>", needed)
	}

	d.Stop()
	w.Env["GITHUB_TOKEN"], w.Config.Discord.Mute = token(90*24*time.Hour), []string{"pr_open"}
	d.Start()
	w.AwaitMessage("token", "was renewed")
	d.AwaitNoNotice(mistyped)
}
