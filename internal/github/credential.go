package github

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/atelier-works/factory/internal/secret"
)

// DefaultCredential names the credential that belongs to no particular owner.
const DefaultCredential = "default"

// credential is one identity on GitHub, with its own limits.
type credential struct {
	name         string
	fixed        secret.Value
	installation *installation
	// presigned is for the App itself, whose requests ghinstallation signs.
	presigned bool

	meter  meter
	pacer  *pacer
	self   atomic.Pointer[Account]
	others atomic.Pointer[[]User] // from the Hub's AccountRecorder
}

func (c *credential) token(ctx context.Context) (secret.Value, error) {
	switch {
	case c.installation != nil:
		return c.installation.token(ctx)
	case c.fixed.IsZero() && !c.presigned:
		return secret.Value{}, ErrNoToken
	}
	return c.fixed, nil
}

// keyring chooses the credential for an owner. Its maps go by lower-case login.
type keyring struct {
	fallback        *credential
	readers         map[string]*credential
	app             *app
	writesPerMinute int

	mu     sync.Mutex
	owners map[string]*credential
	known  []*credential
}

func newKeyring(h *Hub, opts Options) (*keyring, error) {
	k := &keyring{
		readers:         map[string]*credential{},
		owners:          map[string]*credential{},
		writesPerMinute: opts.WritesPerMinute,
	}
	k.fallback = k.credentialFor(DefaultCredential, opts.Token)
	for _, login := range slices.Sorted(maps.Keys(opts.Owners)) {
		tokens := opts.Owners[login]
		if !tokens.Token.IsZero() {
			k.owners[strings.ToLower(login)] = k.credentialFor(login, tokens.Token)
		}
		if !tokens.ReadToken.IsZero() {
			k.readers[strings.ToLower(login)] = k.credentialFor(login+" (read)", tokens.ReadToken)
		}
	}
	for _, key := range k.known {
		h.masker.Add(key.fixed)
	}
	if !opts.Token.IsZero() || (opts.AppID == 0 && opts.AppKey.IsZero()) {
		return k, nil
	}
	var err error
	k.app, err = newApp(h, opts.AppID, opts.AppKey)
	return k, err
}

// credentialFor gives equal tokens one credential, because they share their limits.
func (k *keyring) credentialFor(name string, token secret.Value) *credential {
	for _, key := range k.known {
		if key.fixed.Reveal() == token.Reveal() {
			return key
		}
	}
	key := &credential{name: name, fixed: token, pacer: newPacer(k.writesPerMinute)}
	k.known = append(k.known, key)
	return key
}

func (k *keyring) forOwner(login string) *credential {
	login = strings.ToLower(login)
	k.mu.Lock()
	defer k.mu.Unlock()
	key := k.owners[login]
	if key == nil && k.app != nil {
		key = &credential{
			name:         cmp.Or(login, DefaultCredential),
			installation: newInstallation(k.app, login),
			pacer:        newPacer(k.writesPerMinute),
		}
		k.owners[login] = key
		k.known = append(k.known, key)
	}
	return cmp.Or(key, k.fallback)
}

func (k *keyring) forReading(login string) *credential {
	if key := k.readers[strings.ToLower(login)]; key != nil {
		return key
	}
	return k.forOwner(login)
}

// primary returns the default credential, or else the first owner's.
func (k *keyring) primary() *credential {
	// Without an App, owners never changes.
	if k.fallback.fixed.IsZero() && k.app == nil && len(k.owners) > 0 {
		return k.owners[slices.Min(slices.Collect(maps.Keys(k.owners)))]
	}
	return k.forOwner("")
}

func (k *keyring) all() []*credential {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.known)
}

// nameLimited writes the credential's name into a RateLimitError, if there are other credentials that can go on.
func (k *keyring) nameLimited(err error, key *credential) error {
	if limit, ok := errors.AsType[*RateLimitError](err); ok && k.hasOtherThan(key) {
		limit.Credential = key.name
	}
	return err
}

func (k *keyring) hasOtherThan(key *credential) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for login, other := range k.owners {
		if login != "" && other != key {
			return true
		}
	}
	return key != k.fallback && !k.fallback.fixed.IsZero()
}
