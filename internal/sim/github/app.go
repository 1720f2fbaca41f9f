package github

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"time"
)

// App is a GitHub App.
type App struct {
	ID int64
	// PrivateKey is in PEM form, as GitHub hands it out.
	PrivateKey []byte
	// Bot is the account that the App acts as.
	Bot *User

	slug          string
	key           *rsa.PublicKey
	limits        TokenOptions
	installations []*installation
}

type installation struct {
	id    int64
	app   *App
	owner *User
}

// AddApp registers an App whose tokens have the given limits and last an hour.
func (s *Server) AddApp(slug string, limits TokenOptions) *App {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.failf("make a key for the App %s: %w", slug, err)
	}
	defer s.lock()()
	bot := s.addAccount(slug+"[bot]", kindBot)
	a := &App{
		ID: s.nextID() - 1<<32, Bot: bot, slug: slug, key: &key.PublicKey, limits: limits,
		PrivateKey: pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
	}
	s.apps = append(s.apps, a)
	return a
}

// Install gives the App all repositories of an owner, and returns the installation's id.
func (a *App) Install(owner string) int64 {
	s := a.Bot.s
	defer s.lock()()
	in := &installation{id: s.nextID() - 1<<32, app: a, owner: s.owner(owner)}
	a.installations = append(a.installations, in)
	return in.id
}

// ExpireTokens makes every token that the App has so far answer 401.
func (a *App) ExpireTokens() {
	defer a.Bot.s.lock()()
	for _, t := range a.Bot.s.tokens {
		if t.user == a.Bot {
			t.Expires = time.Unix(1, 0)
		}
	}
}

// covers is false once the repository has revoked the App's bot.
func (in *installation) covers(r *Repo) bool {
	role, set := r.roles[in.app.Bot]
	return r.owner == in.owner && (!set || role > None)
}
