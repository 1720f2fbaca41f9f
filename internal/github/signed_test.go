package github

import (
	"net/url"
	"testing"

	"github.com/atelier-works/factory/internal/secret"
	sim "github.com/atelier-works/factory/internal/sim/github"
)

func TestAPrivatePictureIsFetchedByItsSignedAddress(t *testing.T) {
	w := newWorld(t)
	w.repo = w.AddRepo("acme/vault", sim.RepoOptions{Private: true})
	addresses := map[string]string{}
	picture := func(where string) string {
		addresses[where] = w.repo.Attach([]byte(png + where))
		return "![](" + addresses[where] + ")"
	}
	issue, pull := w.repo.OpenIssue(w.maintainer, "Title", picture("the issue")), w.openPull()
	issue.Comment(w.maintainer, picture("a comment"))
	pull.Review(w.maintainer, sim.Commented, picture("a review"), sim.LineComment{Path: "list.txt", Line: 1, Body: picture("a thread")})
	unshown := w.repo.Attach([]byte(png))

	for kind, connect := range map[string]func(){
		"fine-grained": func() {
			w.connect(t, Options{Token: secret.New(w.account.NewToken(sim.TokenOptions{FineGrained: true}))})
		},
		"App": func() { w.connectAsApp(t, nil) },
	} {
		connect()
		for where, address := range addresses {
			wantIs(t, errorOf(w.client.Attachment(t.Context(), address)), ErrNotFound)
			equal(t, kind+" token", string(must(w.client.Attachment(t.Context(), address, issue.Number, pull.Number))(t).Data), png+where)
		}
		wantIs(t, errorOf(w.client.Attachment(t.Context(), unshown, issue.Number, pull.Number)), ErrNotFound)
	}
	w.connect(t, Options{Token: secret.New(w.account.Token)})
	noError(t, errorOf(w.client.Attachment(t.Context(), unshown)))
}

func TestOnlyGitHubsOwnSignedAddressStandsForAPicture(t *testing.T) {
	t.Parallel()
	public, private := must(New(Options{}))(t), must(New(Options{URL: "https://git.example"}))(t)
	for address, want := range map[string]*Hub{
		"https://private-user-images.githubusercontent.com/7/8-1a2b.png?jwt=x": public,
		"https://private-user-images.githubusercontent.com/7/8-9z9z.png?jwt=x": nil,
		"https://raw.githubusercontent.com/someone/else/main/1a2b.png":         nil,
		"https://media.git.example/user/7/files/1a2b?token=x":                  private,
		"https://git.example/storage/../someone/else/raw/main/1a2b.png":        nil,
	} {
		post := rendered{HTML: `<img src="` + address + `">`}
		got := []*url.URL{public.signedAmong("1a2b", post), private.signedAmong("1a2b", post)}
		equal(t, address, []bool{got[0] != nil, got[1] != nil}, []bool{want == public, want == private})
	}
}
