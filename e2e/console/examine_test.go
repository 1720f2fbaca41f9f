package console_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/testkit"
)

// looks are the ways in which a page is examined. The last is a new browser's.
var looks = []struct {
	name, scheme, text string
	width              int64
	axe                bool
}{
	{"phone-dark", "dark", "100%", 375, true},
	{"phone-large", "light", "200%", 375, false},
	{"desktop-large", "dark", "200%", 1280, false},
	{"desktop-light", "light", "100%", 1280, true},
}

const runAxe = `axe.run({resultTypes: ["violations"], preload: false}).then(({violations}) => window.serious = violations
	.filter((v) => ["serious", "critical"].includes(v.impact))
	.map((v) => v.id + ": " + v.nodes.map((n) => n.target + " " + n.failureSummary).join("; ")).join("\n"), (error) => window.serious = String(error))`

// examine checks that the page fits each screen, and that axe-core finds nothing serious in it.
// With SCREENSHOTS set to a directory, it also saves a picture of each look there.
func (b *browser) examine(page string) {
	b.t.Helper()
	source := rig.Must(os.ReadFile(testkit.Pinned(b.t, "axe-core/axe.min.js")))
	b.await("true")
	evaluate[bool](b, string(source)+"\n;true")
	for _, look := range looks {
		b.do(chromedp.EmulateViewport(look.width, 800))
		scheme := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.scheme}}}
		rig.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, scheme))
		b.await(fmt.Sprintf("document.documentElement.style.fontSize = %q", look.text))
		what := page + " on " + look.name
		rig.Equal(b.t, what+" scrolls sideways", b.holds("document.documentElement.scrollWidth > innerWidth"), false)
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			picture := rig.Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
			if err := os.WriteFile(filepath.Join(dir, page+"-"+look.name+".png"), picture, 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
		if look.axe {
			evaluate[bool](b, "delete window.serious; "+runAxe+"; true")
			b.await(`"serious" in window`)
			rig.Equal(b.t, "what axe finds in "+what, evaluate[string](b, "window.serious"), "")
		}
	}
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}
