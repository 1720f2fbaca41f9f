package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"syscall"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/view"
)

// hidden is the value of a page's first hidden field of a name.
func (p page) hidden(name string) string {
	p.t.Helper()
	match := regexp.MustCompile(`name="` + name + `" value="(\w+)"`).FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("%s has no field %s", p.path, name)
	}
	return match[1]
}

func TestAFormActsOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	me := operator(d)
	hold := url.Values{"once": {me.get("/system").hidden("once")}, "repo": {rig.RepoName}, "duration": {"7d"}, "reason": {"Release week"}}
	var presses sync.WaitGroup
	for range 4 {
		presses.Go(func() { me.post("/system/holds", hold).is(http.StatusOK, "Release week") })
	}
	presses.Wait()
	rig.Equal(t, "holds", len(rig.Get[view.Holds](d, "/holds").Holds), 1)

	hold.Set("once", me.get("/system").hidden("once"))
	me.post("/system/holds", hold).is(http.StatusOK)
	rig.Equal(t, "holds after the form was filled in anew", len(rig.Get[view.Holds](d, "/holds").Holds), 2)

	stranger(t, d.API.URL).post("/system/holds", hold).is(http.StatusUnauthorized, "What you wrote", ">Release week<").lacks(hold.Get("once"))
}

func TestALivePageKeepsWhatAPersonIsDoing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	b := signedInBrowser(t, d, 1280)
	const holdForm, freezeForm = `form[action="/system/holds"] `, "#freeze-backup "
	chosen := func(form, repo, reason string) {
		t.Helper()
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
	rig.Equal(t, "the other schedules' forms are untouched", b.holds(one("#freeze-cleanup [name=reason]")+`.value === ""`), true)
	d.Run("release", "1")
	b.await(`!` + one("#holds") + `.innerText.includes("From a terminal")`)

	request := d.AwaitDraft(w.Label("Greet", "Please.").Number, 1).Approvals[0]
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

func TestAPageSaysWhenItIsOutOfDate(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	b := signedInBrowser(t, d, 1280)
	b.open(d.API.URL + "/system")
	b.write(`form[action="/system/holds"] [name=reason]`, "Half a thought")

	rig.SQL[int](w, "UPDATE console_keys SET expires_at = now()")
	b.see("#outdated", "out of date", "your session has ended")
	rig.SQL[int](w, "UPDATE console_keys SET expires_at = now() + interval '1 day'")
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
