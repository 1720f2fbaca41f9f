package console_test

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestANewcomerClicksThroughTheDemo(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	demo := exec.CommandContext(ctx, rig.Binary(), "demo")
	demo.Env, demo.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + testkit.Dir(t)}, t.Output()
	demo.Cancel, demo.WaitDelay = func() error { return demo.Process.Signal(os.Interrupt) }, time.Minute
	output := bufio.NewScanner(rig.Must(demo.StdoutPipe()))
	if err := demo.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		stop()
		_ = demo.Wait() // it reports the interrupt
		rig.Equal(t, "the demo's exit code", demo.ProcessState.ExitCode(), 0)
	}()
	var link string
	for !strings.Contains(link, "/signin") && output.Scan() {
		link = strings.TrimSpace(output.Text())
	}
	base, _, _ := strings.Cut(link, "/signin")
	me := stranger(t, base)
	me.post("/signin", codeOf(link)).is(http.StatusOK, "Inbox")
	await := func(path, pattern string) (found string) {
		t.Helper()
		testkit.Eventually(t, path+" to show "+pattern, func() bool {
			if match := regexp.MustCompile(pattern).FindStringSubmatch(me.get(path).html); match != nil {
				found = match[1]
			}
			return found != ""
		})
		return found
	}

	draft := await("/", `href="(/approvals/\d+)">Add a --shout option`)
	item := me.post(draft, map[string][]string{"decision": {"approved"}, "digest": {await(draft, `name="digest" value="(\w+)"`)}}).path
	pull := await(item, `id="pull" href="([^"]+)"`)
	await(item, `(Ready to merge)`)
	me.get(item+"?tab=reviews").is(http.StatusOK, "The option does what the issue asks", "greet.sh:")
	stranger(t, pull).get("").is(http.StatusOK, "simulated GitHub", "+shout=false")
	await(await("/items", `href="(/items/\d+)">Greet several names at`)+"?tab=transcript", `(delivered at)`)
	await("/", `(Needs a person)`)
	me.get("/").is(http.StatusOK, "Ready to merge", "日本語であいさつできるようにする")
}
