package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"testing"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/view"
)

// hidden is the value of a page's first hidden field of a name.
func (p page) hidden(name string) string {
	p.t.Helper()
	match := regexp.MustCompile(`name="` + name + `" value="(\w+)"`).FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("%s has no field %s", p.path, name)
	}
	return match[1]
}

func TestAFormActsOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.Options{})
	d := w.Serve()
	me := operator(d)
	hold := url.Values{"once": {me.get("/system").hidden("once")}, "repo": {rig.RepoName}, "duration": {"7d"}, "reason": {"Release week"}}
	var presses sync.WaitGroup
	for range 4 {
		presses.Go(func() { me.post("/system/holds", hold).is(http.StatusOK, "Release week") })
	}
	presses.Wait()
	rig.Equal(t, "holds", len(rig.Get[view.Holds](d, "/holds").Holds), 1)

	hold.Set("once", me.get("/system").hidden("once"))
	me.post("/system/holds", hold).is(http.StatusOK)
	rig.Equal(t, "holds after the form was filled in anew", len(rig.Get[view.Holds](d, "/holds").Holds), 2)

	stranger(t, d.API.URL).post("/system/holds", hold).is(http.StatusUnauthorized, "What you wrote", ">Release week<").lacks(hold.Get("once"))
}
