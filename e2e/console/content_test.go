package console_test

import (
	"bytes"
	"fmt"
	"html"
	"image"
	"image/png"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

const roundTrip = `<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>
<mxCell id="a" parent="1" vertex="1" value="Browser"><mxGeometry x="0" y="0" width="100" height="40"/></mxCell>
<mxCell id="b" parent="1" vertex="1" value="Upload service"><mxGeometry x="130" y="0" width="100" height="40"/></mxCell>
<mxCell id="c" parent="1" vertex="1" value="Queue"><mxGeometry x="260" y="0" width="100" height="40"/></mxCell>
<mxCell parent="1" edge="1" source="a" target="b" value="POST the file"/><mxCell parent="1" edge="1" source="b" target="a" value="202 Accepted"/>
<mxCell parent="1" edge="1" source="b" target="c" value="enqueue"/><mxCell parent="1" edge="1" source="c" target="a" value="notify when done"/>
</root></mxGraphModel>`

// unobstructed goes by the text as the browser's own font draws it.
const unobstructed = `(() => {
	const boxes = (selector) => [...document.querySelectorAll(".drawing " + selector)].map((element) => element.getBBox());
	const within = (p, b) => p.x > b.x + 1 && p.x < b.x + b.width - 1 && p.y > b.y + 1 && p.y < b.y + b.height - 1;
	const apart = (a, b) => a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y;
	const texts = boxes("text"), shapes = boxes("rect");
	const points = [...document.querySelectorAll(".drawing polyline")].flatMap((line) =>
		Array.from({length: line.getTotalLength()}, (_, at) => line.getPointAtLength(at)));
	return texts.length === 7 && texts.every((a) => texts.every((b) => a === b || apart(a, b))) &&
		texts.filter((a) => shapes.some((b) => !apart(a, b))).length === 3 &&
		points.length > 0 && !points.some((p) => [...texts, ...shapes].some((b) => within(p, b)));
})()`

// The check fails on the base, and passes once the change has added its file.
const colouredSuite = `test -f 説明.md && exit
for n in $(seq 120); do printf 'running\r\033[K\033[32m✓\033[0m case %s passes\n' $n; done
printf '\033[31mAssertionError: 2 is not 3\033[0m\n'; exit 1`

func TestContentReadsAsItsWriterMeant(t *testing.T) {
	t.Parallel()
	draft := model.Output(work.Draft{
		Summary: "Upload.", Markdown: "Queue it.", AcceptanceCriteria: []string{"> 5 MB is refused", "# starts a comment"},
		Diagrams: []work.Diagram{{Name: "flow", DrawioXML: roundTrip}}, OpenQuestions: []string{},
	})
	// The lockfile alone is longer than the copy of the diff that a request holds.
	edit := model.Bash(`seq -f 'pin %0200g' 6000 > package-lock.json; echo 'text' > 説明.md; mkdir zone; echo 'rm -rf "$TARGET"' > zone/deploy.sh`)
	w := rig.New(t, rig.Options{
		Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "protected_paths: [zone/**]\nchecks: [sh suite]\n", "suite": colouredSuite}},
		Script: func(c model.Conversation) []model.Step {
			if c.Stage == model.Requirements {
				return []model.Step{draft}
			}
			return []model.Step{edit, rig.Implements("done", "Uploads.")}
		},
	})
	w.Config.Approval.Links, w.Config.Console.PublicURL = true, publicURL
	var screenshot bytes.Buffer
	rig.Equal(t, "the screenshot's error", png.Encode(&screenshot, image.NewGray(image.Rect(0, 0, 900, 60))), nil)
	d := w.Serve()
	issue := w.Label("Upload", "First line\nSecond line\n\n<details><summary>The log</summary>\n\nIt is long.\n</details>\n\n"+
		"![screen]("+w.GitHub.Attach("image/png", screenshot.Bytes())+")")
	b := openBrowser(t, 375, false)
	it := d.AwaitDraft(issue.Number, 1)
	signedLink := func(request int64) string {
		prefix := fmt.Sprintf("/decide/%d/", request)
		return regexp.MustCompile(prefix + `[\w-]+`).FindString(w.AwaitMessage(prefix))
	}

	b.open(d.API.URL + signedLink(it.Approvals[0].ID))
	b.see("#draft", "> 5 MB is refused", "# starts a comment")
	b.see(".origin", "First line\nSecond line", "The log")
	b.await(one(".origin details:not([open])") + " && " + one(".origin img") + ".naturalWidth === 900")
	b.await(unobstructed)

	d.Approve(issue.Number)
	change := d.AwaitItem(work.Issue, issue.Number, "waiting with a change", func(it view.Item) bool {
		return d.Item(it.ID).Approvals[0].Kind == work.ChangeRequest
	}).Approvals[0]
	b.open(d.API.URL + signedLink(change.ID))
	b.see(".file-list", "zone/deploy.sh", "説明.md", "package-lock.json", "+6000")
	b.see(".changes .file", "zone/deploy.sh", "Needs approval", `rm -rf "$TARGET"`)
	b.await(one(".asked .syntax-string"))
	b.press(".changes .file:not([open]) summary")
	b.press(".changes .rest a")
	b.see(".diff", fmt.Sprintf("pin %0200d", 1))
	holder := stranger(t, d.API.URL)
	holder.get(signedLink(change.ID)+"/file?path=package-lock.json&from=5990").is(http.StatusOK, fmt.Sprintf("%0200d", 6000)).lacks("Show the other")
	holder.get(signedLink(change.ID)+"/patch").is(http.StatusOK, "zone/deploy.sh")
	for _, path := range []string{approvalPath(change) + "/patch", itemPath(it.ID) + "/changes/patch", approvalPath(change) + "/images/a.png"} {
		holder.get(path).is(http.StatusUnauthorized)
	}

	b.open(strings.Replace(signInLink(d), publicURL, d.API.URL, 1))
	b.press("#sign-in")
	b.see("h1", "Inbox")
	b.open(d.API.URL + itemPath(it.ID) + "?tab=checks")
	const failed = "details:has(> .terminal details)"
	b.press(failed + " > summary")
	b.see(failed+" .terminal", "118 earlier lines", "✓ case 120 passes\nAssertionError: 2 is not 3")
	b.await(fmt.Sprintf(`!/running|case 7 /.test(%s.innerText) && getComputedStyle(%s).color === "rgb(255, 123, 114)"`,
		one(failed+" .terminal"), one(failed+" .ansi-1")))
	for _, text := range []string{d.Run("show", fmt.Sprint(it.ID)), d.Run("show", fmt.Sprint(it.ID), "--json"), w.Model.Conversations(model.Implement)[0].Prompt} {
		rig.Equal(t, "an escape code is in "+text, strings.Contains(text, "[0m") || strings.Contains(text, "[K"), false)
	}

	b.open(d.API.URL + "/reports")
	b.see("#by-day .days", fmt.Sprintf("$%.2f", rig.Get[view.Costs](d, "/costs").TodayUSD))
}

func TestThePresentDiffAndTheQualityOfMergedWork(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{
		Agent: agent.Options{CostUSD: 0.25}, Repo: github.RepoOptions{Files: github.Files{".factory.yaml": "checks: [exit 0]\n"}},
	})
	w.Config.Schedules.PollPRs = w.Config.Schedules.PollIssues
	d := w.Serve()
	me := operator(d)
	issues := []*github.Issue{w.Label("Alone", ""), w.Label("Pushed to", ""), w.Label("Objected to", "")}
	for _, issue := range issues {
		d.Approve(issue.Number)
	}
	var items []view.ItemDetail
	var pulls []*github.Pull
	for _, issue := range issues {
		it := d.Await(issue.Number, work.PROpen)
		for _, pull := range w.Repo.Pulls() {
			if pull.Number == *it.PRNumber {
				items, pulls = append(items, it), append(pulls, pull)
			}
		}
	}

	pulls[0].Merge(w.Maintainer)
	pulls[2].Review(w.Maintainer, "CHANGES_REQUESTED", "Not like this.")
	head := w.Repo.Commit(w.Maintainer, pulls[1].State().Head, "Add to it", github.Files{"by hand.txt": "A person wrote this.\n"})
	showsBoth := func() bool {
		shown := html.UnescapeString(me.get(itemPath(items[1].ID) + "?tab=changes").html)
		return strings.Contains(shown, "2 files changed") && strings.Contains(shown, "A person wrote this.") && strings.Contains(shown, head[:7])
	}
	testkit.Eventually(t, "the pull request as it is now", showsBoth)
	d.AwaitCount("pull_outcomes WHERE helped", 2)
	pulls[1].Merge(w.Maintainer)
	pulls[2].Close(w.Maintainer)
	d.AwaitCount("pull_outcomes WHERE closed_at IS NOT NULL", 3)
	d.Stop()
	d.Start()
	me = operator(d)
	testkit.Eventually(t, "the same diff once the base holds it", showsBoth)

	total := rig.Get[view.Quality](d, "/quality").Total
	rig.Equal(t, "merged, unaided, verified and proven", fmt.Sprint(total.Merged, total.Unaided, total.Verified, total.Proven), "{2 3} {1 3} {3 3} {0 3}")
	rig.Equal(t, "the cost", total.CostUSD, rig.Get[view.Costs](d, "/costs").TotalUSD)
	rig.Contains(t, "factory quality", d.Run("quality"), rig.RepoName, "67% (2 of 3)", "33% (1 of 3)")
	me.get("/reports").is(http.StatusOK, "Merged unaided", "33%", "1 of 3")
}
