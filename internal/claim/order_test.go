package claim_test

import (
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/flow/flowtest"
)

func TestPriorityLabelsAreClaimedFirstAndLeaveRoomForTheRest(t *testing.T) {
	t.Parallel()
	i := flowtest.New(t)
	i.Exec("INSERT INTO repositories (id, name, config_name) VALUES (1, 'acme/app', 'acme/app')")
	i.Exec("INSERT INTO nominations (repo_id, number, kind, state, updated_at) SELECT 1, n, 'issue', 'new', now() FROM generate_series(1, 100) n")
	i.Exec("INSERT INTO priorities SELECT 1, n, CASE n WHEN 100 THEN 'P0' ELSE 'urgent' END FROM generate_series(51, 100) n")
	due, err := i.DB.UnattendedNominations(t.Context(), []string{"p0", "urgent"})
	i.Check(err)
	if len(due) != 51 {
		t.Fatalf("%d claims are due, want 25 of each rank at most", len(due))
	}
	var got string
	for _, at := range []int{0, 1, 26} {
		got += fmt.Sprintf("#%d:%d ", due[at].Number, due[at].Rank)
	}
	if want := "#100:1 #51:2 #1:0 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
