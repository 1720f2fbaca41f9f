package console_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
)

func TestALivePage(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	b := signedInBrowser(t, d, 1280)
	showsWhatWaitsAndWhatHasEnded(d, b)
	keepsWhatAPersonIsDoing(d, b)
	saysWhenItIsOutOfDate(d, b)
}

// releaseHold ends the newest hold or pause.
func releaseHold(d *rig.Daemon) {
	d.Run("release", rig.SQL[string](d.World, "SELECT max(id)::text FROM pauses")[0])
}

func showsWhatWaitsAndWhatHasEnded(d *rig.Daemon, b *browser) {
	d.Run("hold", "--for", "1h", "--reason", "a release")
	issue := d.Label("Wave", "")
	b.see("#labels", d.Ref(issue.Number), "a release")
	releaseHold(d)
	b.await("!" + one("#labels"))

	rig.SQL[int](d.World, `INSERT INTO pauses (kind, scope, code, reason, until) VALUES ('outage', 'agents', 'claude_usage_limit', 'A limit', now() + interval '1 hour')`)
	rig.SQL[int](d.World, `INSERT INTO notices (code, subject, title, message) VALUES ('claude_usage_limit', '', 'A limit is reached', 'Wait.')`)
	b.see("#inbox", "A limit is reached")
	releaseHold(d)
	b.await("!" + one("[id^=notice-]"))

	d.Run("schedules", "freeze", "poll_issues", "--for", "1h", "--reason", "Quiet")
	b.open(d.API.URL + "/system")
	b.press(`form[action$="cleanup/run"] button`)
	b.await(one("tr:has(#freeze-cleanup) [data-label=Last]") + `.innerText === "just now"`)
	d.Run("schedules", "thaw", "poll_issues")
}

func keepsWhatAPersonIsDoing(d *rig.Daemon, b *browser) {
	const holdForm, freezeForm = `form[action="/system/holds"] `, "#freeze-backup "
	chosen := func(form, repo, reason string) {
		b.t.Helper()
		b.await(fmt.Sprintf(`(({elements: f}) => f.duration.value === "7d" && (f.repo?.value ?? "") === %q && f.reason.value === %q)(%s.form)`,
			repo, reason, one(form+"select")))
	}

	b.open(d.API.URL + "/system")
	b.choose(holdForm+"[name=repo]", rig.RepoName)
	b.choose(holdForm+"[name=duration]", "7d")
	b.write(holdForm+"[name=reason]", "  ")
	b.press("#hold")
	b.see("#problem", "say why")
	chosen(holdForm, rig.RepoName, "  ")

	// The page that answers a refusal is live too.
	b.press(freezeForm + "summary")
	b.choose(freezeForm+"select", "7d")
	b.write(freezeForm+"[name=reason]", "Moving the ")
	d.Run("hold", "--for", "1h", "--reason", "From a terminal")
	b.see("#holds", "From a terminal")
	b.keys("disk")
	chosen(freezeForm, "", "Moving the disk")
	chosen(holdForm, rig.RepoName, "  ")
	rig.Equal(b.t, "the other schedules' forms are untouched", b.holds(one("#freeze-cleanup [name=reason]")+`.value === ""`), true)
	releaseHold(d)
	b.await(`!` + one("#holds") + `.innerText.includes("From a terminal")`)

	request := d.AwaitDraft(d.Label("Greet", "Please.").Number, 1).Approvals[0]
	b.open(d.API.URL + approvalPath(request))
	b.write("#note", "Mind the comma")
	d.Run("approve", fmt.Sprint(request.ID))
	b.see("#subject", "Approved")
	b.see("#unsent", "was not taken")
	b.await(one("#unsent textarea") + `.value === "Mind the comma"`)

	b.open(d.API.URL + "/items")
	b.choose("[name=state]", "merged")
	b.see("#items", "Nothing matches")
	b.await("(history.back(), true)")
	b.see("#items", "Greet")
	b.await(one("[name=state]") + `.value === ""`)
}

func saysWhenItIsOutOfDate(d *rig.Daemon, b *browser) {
	b.open(d.API.URL + "/system")
	b.write(`form[action="/system/holds"] [name=reason]`, "Half a thought")

	rig.SQL[int](d.World, "UPDATE console_keys SET expires_at = now()")
	b.see("#outdated", "out of date", "your session has ended")
	rig.SQL[int](d.World, "UPDATE console_keys SET expires_at = now() + interval '1 day'")
	b.await(one("#outdated") + `.innerText === ""`)

	d.Signal(syscall.SIGSTOP) // it keeps its port, and answers nothing
	defer d.Signal(syscall.SIGCONT)
	b.see("#outdated", "out of date", "has not answered")
	b.press("#hold")
	b.see("#outdated", "Nothing was sent")
	d.Signal(syscall.SIGCONT)
	b.await(one("#outdated") + `.innerText === ""`)
	b.press("#hold")
	b.see("#holds", "Half a thought")
}
