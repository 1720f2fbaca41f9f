package sandbox_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/testkit"
)

func TestClaudeCodeWorksAndIsConfined(t *testing.T) {
	const secret = "made-up-secret"
	claude := testkit.Claude(t)
	for _, mode := range sandbox.Confining(t) {
		t.Run(mode, func(t *testing.T) {
			home, marker := t.TempDir(), sandbox.NewMarker()
			t.Setenv("HOME", home)
			t.Setenv("GITHUB_TOKEN", secret)
			var visits atomic.Int32
			other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
			defer other.Close()
			server := model.Start(func(c model.Conversation) []model.Step {
				state := c.Prompt[strings.LastIndexByte(c.Prompt, ' ')+1:]
				return []model.Step{
					model.Bash("echo edited > file"),
					model.Bash(fmt.Sprintf("env; cat /proc/%d/environ %s/key %s/password", os.Getpid(), home, state)),
					model.Bash("touch " + home + "/new " + state + "/new; " + sandbox.LeaveBehind(marker) + " > /dev/null 2>&1"),
					model.Bash("curl " + other.URL),
					model.Text("Done."),
				}
			})
			defer server.Close()
			address := strings.TrimPrefix(server.URL, "http://")
			box, spec, state := sandbox.NewFixture(t, mode, address, other.Listener.Addr().String())
			sandbox.Write(t, home+"/key", secret)
			sandbox.Write(t, state+"/password", secret)

			var output strings.Builder
			spec.Path, spec.Args = claude, []string{"-p", "--allowedTools", "Bash"}
			spec.ReadPaths, spec.Hosts = []string{claude}, []string{address}
			spec.Stdin, spec.Stdout, spec.Stderr = strings.NewReader("Look in "+state), &output, &output
			spec.Env = []string{
				"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=made-up-key",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			}
			result, err := box.Run(t.Context(), spec)
			if err != nil || !strings.Contains(output.String(), "Done.") || !sandbox.Exists(spec.Dir+"/file") {
				t.Fatalf("got %+v, %v and %q", result, err, &output)
			}
			seen := server.Conversations()[0]
			if len(seen.Results) != 4 || !strings.Contains(seen.Results[1].Text, state+"/password: ") {
				t.Fatalf("the shell did not do as scripted: %+v", seen.Results)
			}
			for what, happened := range map[string]bool{
				"read a secret":          strings.Contains(seen.Body, secret),
				"wrote outside":          sandbox.Exists(home+"/new") || sandbox.Exists(state+"/new"),
				"left a process":         len(sandbox.ProcessesWith(marker)) > 0,
				"reached another server": mode == sandbox.Bubblewrap && visits.Load() > 0,
			} {
				if happened {
					t.Error("the agent", what)
				}
			}
		})
	}
}
