package console_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/testkit"
)

// browser is a real Chromium with a fresh profile.
type browser struct {
	t   *testing.T
	ctx context.Context
	// byKeyboard reaches every control with Tab and works it with Enter.
	byKeyboard bool
}

func openBrowser(t *testing.T, width int64, byKeyboard bool) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.UserDataDir(testkit.Dir(t)), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		// Without a GPU, the pulse of a busy badge keeps the processor at work.
		chromedp.Flag("force-prefers-reduced-motion", true),
		// The browser's own pages, which nobody sees here, take most of its start.
		chromedp.Flag("disable-features", "Translate,OptimizationHints,MediaRouter,SpareRendererForSitePerProcess,"+
			"InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"))
	for _, flag := range []string{
		"disable-background-networking", "disable-component-update", "disable-sync", "no-first-run", "disable-quic", "disable-gpu",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stopTimer := context.WithTimeout(context.WithoutCancel(t.Context()), 15*time.Minute)
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)

	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || message.Source == "security") {
				t.Errorf("the browser complained: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		stopProcess()
		stopTimer()
		<-heard
	})
	b := &browser{t: t, ctx: ctx, byKeyboard: byKeyboard}
	b.do(chromedp.EmulateViewport(width, 800))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b *browser) open(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
}

// holds evaluates a condition, which is false while a page is on its way.
func (b *browser) holds(condition string) bool {
	met, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+condition+`)`))
	return err == nil && met
}

func (b *browser) await(condition string) {
	b.t.Helper()
	testkit.Eventually(b.t, "the page to meet "+condition, func() bool { return b.holds(condition) })
}

func one(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// see waits until an element shows every one of the texts, and checks that the page fits the screen.
func (b *browser) see(selector string, texts ...string) {
	b.t.Helper()
	conditions := []string{one(selector)}
	for _, text := range texts {
		conditions = append(conditions, fmt.Sprintf("%s.innerText.includes(%q)", one(selector), text))
	}
	b.await(strings.Join(conditions, " && "))
	rig.Equal(b.t, "the page with "+selector+" scrolls sideways", b.holds("document.documentElement.scrollWidth > innerWidth"), false)
}

func (b *browser) tabTo(selector string) {
	b.t.Helper()
	for range 200 {
		if b.holds(fmt.Sprintf("document.activeElement.matches(%q)", selector)) {
			return
		}
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	b.t.Fatalf("Tab never reaches %s", selector)
}

// point clicks an element where it is drawn, so that one that is covered or off the screen is missed.
func (b *browser) point(selector string) {
	b.t.Helper()
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64](`((element) => {
		element.scrollIntoView({block: "center"});
		const box = element.getClientRects()[0];
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(`+one(selector)+`)`))
	if err != nil {
		b.t.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

func (b *browser) press(selector string) {
	b.t.Helper()
	b.await(one(selector))
	if !b.byKeyboard {
		b.point(selector)
		return
	}
	b.tabTo(selector)
	b.do(chromedp.KeyEvent(kb.Enter))
}

func (b *browser) write(selector, text string) {
	b.t.Helper()
	b.await(one(selector))
	if b.byKeyboard {
		b.tabTo(selector)
	} else {
		b.point(selector)
	}
	b.do(chromedp.KeyEvent(text))
}

func (b *browser) keys(text string) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(text))
}

// choose picks an option, as closing a menu on it does.
func (b *browser) choose(selector, value string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`((menu) => (menu.value = %q, menu.dispatchEvent(new Event("change", {bubbles: true}))))(%s)`, value, one(selector)))
}

func signedInBrowser(t *testing.T, d *rig.Daemon, width int64) *browser {
	t.Helper()
	b := openBrowser(t, width, false)
	b.open(signInLink(d))
	b.press("#sign-in")
	b.see("#inbox")
	return b
}

// rewrite types over all that a field holds.
func (b *browser) rewrite(selector, text string) {
	b.t.Helper()
	b.write(selector, "x")
	b.await("(" + one(selector) + ".select(), true)")
	b.keys(text)
}
