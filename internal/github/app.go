package github

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gh "github.com/google/go-github/v88/github"

	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// minTokenLife is what a token must have left, so that it outlasts a slow push.
const minTokenLife = 10 * time.Minute

// app is a GitHub App, which mints a token for each owner that installed it.
type app struct {
	hub    *Hub
	route  *route
	signer *ghinstallation.AppsTransport
}

func newApp(h *Hub, id int64, key secret.Value) (*app, error) {
	if id <= 0 || key.IsZero() {
		return nil, errors.New("a GitHub App needs both github.app_id and FACTORY_GITHUB_APP_KEY")
	}
	h.masker.Add(key)
	via := &route{hub: h, key: &credential{presigned: true}, uncached: true}
	signer, err := ghinstallation.NewAppsTransport(via, id, []byte(key.Reveal()))
	if err != nil {
		return nil, work.WithRemedy(errors.New("FACTORY_GITHUB_APP_KEY is not an RSA key in PEM form"), "generate one in the App's settings")
	}
	signer.BaseURL = strings.TrimSuffix(h.api.String(), "/")
	return &app{hub: h, route: via, signer: signer}, nil
}

// find returns the id of an owner's installation, or of any for no owner.
func (a *app) find(ctx context.Context, owner string) (int64, error) {
	signed := a.route.client()
	signed.Transport = a.signer
	rest := a.hub.restOver(signed)
	if owner == "" {
		all, _, err := rest.Apps.ListInstallations(ctx, nil)
		if err != nil {
			return 0, err
		}
		if len(all) == 0 {
			return 0, ErrNotFound
		}
		return all[0].GetID(), nil
	}
	found, _, err := rest.Apps.GetOrganizationInstallation(ctx, owner)
	if errors.Is(err, ErrNotFound) {
		found, _, err = rest.Apps.GetUserInstallation(ctx, owner)
	}
	return found.GetID(), err
}

// grant is a minted token.
type grant struct {
	token   secret.Value
	expires time.Time
	canPush bool
}

func (a *app) mint(ctx context.Context, installationID int64) (grant, error) {
	// A copy, because ghinstallation writes to the signer as it mints.
	minter := ghinstallation.NewFromAppsTransport(new(*a.signer), installationID)
	minter.InstallationTokenOptions = &gh.InstallationTokenOptions{} // or it sends null, which GitHub's description rules out
	text, err := minter.Token(ctx)
	if refused, ok := errors.AsType[*ghinstallation.HTTPError](err); ok && refused.RootCause != nil {
		err = refused.RootCause
	}
	if err != nil {
		return grant{}, err
	}
	// Neither fails once there is a token.
	expires, _, _ := minter.Expiry()
	permissions, _ := minter.Permissions()
	minted := grant{token: secret.New(text), expires: expires, canPush: permissions.GetContents() == "write"}
	a.hub.masker.AddUntil(minted.token, expires.Add(time.Hour))
	return minted, nil
}

// installation keeps one owner's token fresh.
type installation struct {
	app   *app
	owner string

	minting chan struct{} // a lock that a context can give up on; it guards id
	id      int64

	mu    sync.Mutex
	grant grant
}

func newInstallation(a *app, owner string) *installation {
	return &installation{app: a, owner: owner, minting: make(chan struct{}, 1)}
}

func (i *installation) token(ctx context.Context) (secret.Value, error) {
	select {
	case i.minting <- struct{}{}:
		defer func() { <-i.minting }()
	case <-ctx.Done():
		return secret.Value{}, ctx.Err()
	}
	if held := i.held(); held.expires.Sub(i.app.hub.now()) > minTokenLife {
		return held.token, nil
	}
	minted, err := i.renew(ctx)
	if errors.Is(err, ErrNotFound) {
		return secret.Value{}, fmt.Errorf("the App is not installed for %q: %w", i.owner, ErrNoToken)
	}
	if fault, ok := errors.AsType[*UnavailableError](err); ok {
		fault.OutcomeUnknown = false // the request that needed the token was never sent
	}
	if err != nil {
		return secret.Value{}, readError("get a token for the App", err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.grant = minted
	return minted.token, nil
}

func (i *installation) renew(ctx context.Context) (grant, error) {
	if i.id != 0 {
		// Installing the App again gives the installation another id.
		if minted, err := i.app.mint(ctx, i.id); !errors.Is(err, ErrNotFound) {
			return minted, err
		}
	}
	var err error
	if i.id, err = i.app.find(ctx, i.owner); err != nil {
		return grant{}, err
	}
	return i.app.mint(ctx, i.id)
}

func (i *installation) held() grant {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.grant
}

// forget drops a token that GitHub refused, unless it has been replaced since.
func (i *installation) forget(token secret.Value) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.grant.token.Reveal() == token.Reveal() {
		i.grant.expires = time.Time{}
	}
}
