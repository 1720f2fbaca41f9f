package console_test

import (
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestMain(m *testing.M) { rig.Main(m) }

// hostile has to show as these very characters, wherever it comes from.
const hostile = `<img src=x onerror=alert(1)><script>alert(2)</script>`

const injected = `document.querySelector("main img, main script, main [onerror], main a[href^=javascript]")`

const hostileDiagram = `<mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>
<mxCell id="2" parent="1" vertex="1" value="&lt;script&gt;alert(3)&lt;/script&gt;">
<mxGeometry x="0" y="0" width="900" height="40" as="geometry"/></mxCell></root></mxGraphModel>`

func hostileDraft(summary string) model.Step {
	return model.Output(work.Draft{
		Summary:            summary,
		Markdown:           "## 変更\n\n" + hostile + "\n\n![pixel](/static/icon.svg) [go](javascript:alert(4)) " + strings.Repeat("long", 80),
		AcceptanceCriteria: []string{rig.Criterion}, OpenQuestions: []string{"英語だけで十分ですか。"},
		Diagrams: []work.Diagram{{Name: "flow", DrawioXML: hostileDiagram}},
	})
}

func TestReadDecideFollowAndCancel(t *testing.T) {
	t.Parallel()
	for name, screen := range map[string]struct {
		width      int64
		byKeyboard bool
	}{"on a desktop by keyboard alone": {1280, true}, "on a phone": {375, false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			readDecideFollowAndCancel(t, openBrowser(t, screen.width, screen.byKeyboard))
		})
	}
}

func readDecideFollowAndCancel(t *testing.T, b *browser) {
	t.Helper()
	const reason, note = "Say it in a file", "Keep it short"
	goOn := make(chan struct{})
	w := rig.New(t, rig.Options{Script: func(c model.Conversation) []model.Step {
		switch {
		case c.Stage != model.Requirements:
			return []model.Step{model.Wait(goOn), model.Bash("echo '" + hostile + "'").Saying("I look around. " + hostile), model.Wait(nil)}
		case strings.Contains(c.Prompt, reason):
			return []model.Step{hostileDraft("Greet in a file.")}
		default:
			return []model.Step{hostileDraft("Greet on stdout.")}
		}
	}})
	d := w.Serve()
	b.open(d.API.URL)
	b.see("main", "factory open")
	b.open(signInLink(d))
	b.press("#sign-in")
	b.see("#inbox", "Nothing needs you", "label an issue")

	issue := w.Label("あいさつ "+hostile, "We should say hello.")
	b.see("#inbox", "Draft to decide", hostile) // without a reload
	b.press(".need .title a")
	b.see("#draft", "Greet on stdout.", hostile, rig.Criterion, "英語だけで十分ですか。", "[image: pixel]")
	b.see(".origin", "We should say hello.")
	b.await(one("#draft svg") + `.textContent.includes("<script>alert(3)")`)
	rig.Equal(t, "the draft put markup into the page", b.holds(injected), false)

	b.press("#reject")
	b.await(one("#note") + `.validationMessage.includes("Say why")`)
	b.write("#note", reason)
	b.press("#reject")
	b.see("#summary", "attempt 2", "Read and decide")
	b.press("#summary a.primary")
	b.press("#revision summary")
	b.see("#revision", reason, "Greet on stdout.", "Greet in a file.")
	b.write("#note", note)
	b.press("#approve")

	b.see("#standing", "Implementing")
	b.await("window.sameDocument = true")
	close(goOn)
	b.see("#transcript", "I look around. "+hostile, "Bash echo")
	b.await(`window.sameDocument && [...document.querySelectorAll(".tool_result")].some((e) => e.innerText.includes("alert(2)"))`)
	rig.Equal(t, "the transcript put markup into the page", b.holds(injected), false)
	rig.Equal(t, "each entry is there once", b.holds(`((ids) => new Set(ids).size === ids.length)(
		[...document.querySelectorAll(".entry")].map((e) => e.dataset.id))`), true)

	b.press("#cancel summary")
	b.press("#confirm-cancel")
	b.see("#standing", "Cancelled")
	testkit.Eventually(t, "the agent to stop", func() bool { return w.Model.Waiting() == 0 })
	decided := d.Await(issue.Number, work.Cancelled).Approvals
	rig.Equal(t, "the approval", decided[0].DecidedVia+": "+decided[0].Note, "console: "+note)
	rig.Equal(t, "the rejection", decided[1].DecidedVia+": "+decided[1].Note, "console: "+reason)

	for path, text := range map[string]string{"/items": hostile, "/reports": "1 of 2 drafts", "/new": "Create and start", "/system": "poll_issues"} {
		b.open(d.API.URL + path)
		b.see("main", text)
	}
}
