package scale_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/sim/agent"
	"github.com/atelier-works/factory/internal/sim/github"
	"github.com/atelier-works/factory/internal/testkit"
	"github.com/atelier-works/factory/internal/work"
)

func TestAFloodOfLabelsLeavesOthersTheirClaims(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	quiet := addRepos(w, "acme", 1)[0]
	w.Config.Repos, w.Config.GitHub.WritesPerMinute = append(w.Config.Repos, quiet.FullName()), 60
	for range 500 {
		label(w, w.Repo)
	}
	d := serveHeld(w)
	testkit.Eventually(t, "the burst of writes to be spent", func() bool { return len(w.GitHub.Writes()) > 10 })

	issue := label(w, quiet)
	// Counting from its first read leaves out how long a busy machine takes to get there.
	readsIt := fmt.Sprintf("/repositories/%d/issues/%d", quiet.ID, issue.Number)
	awaitClaim(d, quiet, issue)
	overtaken, arrived := 0, false
	for _, request := range w.GitHub.Requests() {
		if arrived = arrived || request.Path == "/api/v3"+readsIt; arrived && request.Write {
			overtaken++
		}
		if request.Route == github.RouteRemoveLabel && strings.Contains(request.Path, readsIt) {
			break
		}
	}
	rig.Equal(t, "its issue was read", arrived, true)
	atMost(t, "writes while it was claimed", overtaken, 25)
	atMost(t, "issues of the flood that were read", len(w.GitHub.Requests(github.RouteGetIssue)), 100)
	atMost(t, "open claims of the flood", w.Count(fmt.Sprintf("flow_runs WHERE flow = 'claim' AND party = %d", w.Repo.ID)), 25)
}

func TestAFloodOfItemsLeavesOthersTheirSlots(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{Agent: agent.Options{Delay: time.Second}})
	quiet := addRepos(w, "acme", 1)[0]
	w.Config.Repos, w.Config.Claude.Concurrency = append(w.Config.Repos, quiet.FullName()), 1
	const flood = 20
	for range flood {
		label(w, w.Repo)
	}
	d := w.Serve()
	testkit.Eventually(t, "the flood to be claimed", func() bool { return len(itemsOf(d, w.Repo)) == flood })

	it := awaitStatus(d, quiet, label(w, quiet), work.AwaitingApproval)
	overtaken := rig.SQL[int](w, fmt.Sprintf(`SELECT count(*) FROM agent_runs
		WHERE started_at > (SELECT created_at FROM work_items WHERE id = %[1]d) AND id < (SELECT min(id) FROM agent_runs WHERE item_id = %[1]d)`, it.ID))
	atMost(t, "agents that started while it waited", overtaken[0], 5)
}
