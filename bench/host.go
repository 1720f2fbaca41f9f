package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/daemon"
)

const webhookSecret = "for the benchmark"

// host is a state directory, and the daemon that runs on it.
type host struct {
	*world
	home string
	api  client.Client
	cmd  *exec.Cmd
}

func (w *world) newHost() *host {
	h := &host{world: w, home: must(os.MkdirTemp(w.dir, "host-"))}
	check(os.Chmod(h.home, 0o711))
	check(os.WriteFile(h.path("factory.yaml"), must(w.config.YAML()), 0o600))
	w.onClear(h.stop)
	return h
}

func (h *host) path(name string) string { return filepath.Join(h.home, name) }

// start returns how long the daemon took to be ready.
func (h *host) start() time.Duration {
	log := must(os.Create(h.path("log")))
	defer log.Close()
	cmd := exec.Command(h.binary, "serve", "--config", h.path("factory.yaml"), "--state-dir", h.path("state"))
	cmd.Env = append([]string{"HOME=" + h.home, "FACTORY_WEBHOOK_SECRET=" + webhookSecret}, h.env...)
	cmd.Stdout, cmd.Stderr = log, log
	began := time.Now()
	check(cmd.Start())
	h.cmd = cmd
	h.await("the daemon to be ready", 2*time.Millisecond, func() bool {
		said := string(must(os.ReadFile(log.Name())))
		if time.Since(began) > time.Minute {
			panic("the daemon did not start: " + said)
		}
		return strings.Contains(said, "factory is ready")
	})
	state := daemon.StateDir(h.path("state"))
	h.api = client.Client{URL: must(state.Address()), Token: must(state.Token()), Actor: "operator"}
	must(client.Get[struct{}](h.ctx, h.api, "/notices", nil))
	return time.Since(began)
}

func (h *host) stop() {
	if h.cmd != nil {
		_ = h.cmd.Process.Signal(syscall.SIGTERM)
		_ = h.cmd.Wait()
		h.cmd = nil
	}
}

func (h *host) post(path string) { must(client.Post[struct{}](h.ctx, h.api, path, struct{}{})) }

// poll runs both polls out of turn, and returns how long they took together.
func (h *host) poll() (took time.Duration) {
	for _, name := range []string{"poll_issues", "poll_prs"} {
		began := time.Now()
		// This is refused while a tick is running, whose end then counts.
		_, _ = client.Post[struct{}](h.ctx, h.api, "/schedules/"+name+"/run", struct{}{})
		took += awaitValue[time.Time](h.world, "a poll",
			"SELECT last_run_at FROM schedules WHERE name = $1 AND last_run_at > $2", name, began).Sub(began)
	}
	return took
}

// deliver sends the webhook for a label.
func (h *host) deliver(t trigger) trigger {
	body := fmt.Sprintf(`{"action":"labeled","issue":{"number":%d,"state":"open","labels":[{"name":%q}],"updated_at":%q},"repository":{"id":%d}}`,
		t.issue.Number, h.config.TriggerLabel, t.at.Format(time.RFC3339), t.repo.ID)
	mac := hmac.New(sha256.New, []byte(webhookSecret))
	mac.Write([]byte(body))
	request := must(http.NewRequestWithContext(h.ctx, http.MethodPost, h.api.URL+"/webhooks/github", strings.NewReader(body)))
	request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	request.Header.Set("X-Github-Event", "issues")
	send(request, http.StatusAccepted)
	return t
}

// scrape returns how long /metrics took.
func (h *host) scrape() time.Duration {
	began := time.Now()
	send(must(http.NewRequestWithContext(h.ctx, http.MethodGet, h.api.URL+"/metrics", nil)), http.StatusOK)
	return time.Since(began)
}

func send(request *http.Request, want int) {
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	must(io.Copy(io.Discard, response.Body))
	if response.StatusCode != want {
		panic(request.URL.Path + " answered " + response.Status)
	}
}

// approve waits for an issue's draft and approves it.
func (h *host) approve(t trigger) trigger {
	id := awaitValue[int64](h.world, "a draft", `
		SELECT a.id FROM approval_requests a JOIN work_items i ON i.id = a.item_id
		WHERE i.repo_id = $1 AND i.number = $2 AND a.status = 'pending'`, t.repo.ID, t.issue.Number)
	t.at = time.Now()
	h.post(fmt.Sprintf("/approvals/%d/approve", id))
	return t
}
