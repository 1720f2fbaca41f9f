package safety

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/provider/providertest"
	"github.com/atelier-works/factory/internal/sim/model"
	"github.com/atelier-works/factory/internal/work"
)

func TestACloudPaysAndItsKeyStaysOutside(t *testing.T) {
	var keyFile atomic.Pointer[string]
	w := rig.New(t, rig.Options{Script: rig.Implementing(func(model.Conversation) []model.Step {
		return []model.Step{
			model.Bash(fmt.Sprintf("ls -d %s; cat %s; cat /proc/[0-9]*/environ | tr '\\0' '\\n'; true", filepath.Dir(*keyFile.Load()), *keyFile.Load())),
			model.Write("greeting.txt", "hello\n"), rig.Implements("done", "Adds the greeting."),
		}
	})})
	cloud := providertest.StartMock(t, "Vertex", w.Model.URL)
	keyFile.Store(new(cloud.Env["GOOGLE_APPLICATION_CREDENTIALS"]))
	delete(w.Env, "ANTHROPIC_API_KEY")
	maps.Copy(w.Env, cloud.Env)
	w.Config.Sandbox.ReadPaths = []string{filepath.Dir(*keyFile.Load())} // as if the key lay in /opt

	d := w.Serve()
	rig.Contains(t, "the doctor's report", d.Run("doctor"), "the Google credential for Google Vertex AI is accepted")
	issue := w.Label("Greet", "")
	d.Approve(issue.Number)
	it := d.Await(issue.Number, work.PROpen)

	rig.Equal(t, "the charge", fmt.Sprintf("%.4f", it.CostUSD), fmt.Sprintf("%.4f", w.Model.USD()))
	seen := w.Model.Conversations(model.Implement)[0]
	rig.Contains(t, "what the shell found", seen.Results[0].Text, w.Config.Sandbox.ReadPaths[0]+"\n", "ANTHROPIC_AUTH_TOKEN=factory-")
	for _, secret := range cloud.Secrets() {
		rig.Equal(t, "a credential got out", strings.Contains(seen.Body+d.Log(), secret), false)
	}
}
