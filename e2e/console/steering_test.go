package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestSteerFromTheLiveTranscript(t *testing.T) {
	t.Parallel()
	for name, width := range map[string]int64{"on a desktop": 1280, "on a phone": 375} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const wish = "Say hola. " + hostile
			respond := make(chan struct{})
			w := rig.New(t, rig.Options{Script: rig.Implementing(func(c model.Conversation) []model.Step {
				if strings.Contains(c.Prompt, wish) {
					return []model.Step{model.Write("greeting.txt", "hola\n").Saying("In Spanish, then."), rig.Implements("done", "It greets.")}
				}
				return []model.Step{model.Wait(respond), model.Write("greeting.txt", "hello\n"), rig.Implements("done", "It greets.")}
			})})
			d, issue := w.Serve(), w.Label("Greet the reader", "We should say hello.")
			d.Approve(issue.Number)
			w.AwaitHeldAgent()
			path := itemPath(d.Await(issue.Number, work.Implementing).ID)
			operator(d).post(path+"/steer", url.Values{"text": {" "}}).is(http.StatusConflict, "what the agent should know")
			stranger(t, d.API.URL).post(path+"/steer", url.Values{"text": {"Say nothing."}}).is(http.StatusUnauthorized)

			b := signedInBrowser(t, d, width)
			b.open(d.API.URL + path)
			b.write("#steer-text", wish)
			b.press("#steer")
			b.see("#steering .undelivered", wish, "No agent has it yet")
			close(respond)
			b.see("#transcript", "delivered at", wish, "In Spanish, then.") // without a reload
			b.await("!" + one("#steering .undelivered"))
			rig.Equal(t, "the message put markup into the page", b.holds(injected), false)
			d.Await(issue.Number, work.PROpen)
			rig.Equal(t, "the pushed file", w.PushedFile("greeting.txt"), "hola\n")
			rig.Equal(t, "messages", w.Count("steering_messages"), 1)
		})
	}
}
