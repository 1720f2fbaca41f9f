package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

const botSuffix = "[bot]"

// User is a person or a bot. The zero User is an absent or deleted one.
type User struct {
	ID int64 `json:"id"`
	// Login ends in "[bot]" for a bot, whichever API it came from.
	Login string `json:"login"`
	Bot   bool   `json:"bot"`
}

// IsZero reports whether the user is absent.
func (u User) IsZero() bool { return u == User{} }

func userFrom(u *gh.User) User {
	// REST shows every deleted account as this one.
	if u.GetLogin() == "ghost" {
		return User{}
	}
	return User{ID: u.GetID(), Login: u.GetLogin(), Bot: u.GetType() == "Bot"}
}

// actor is GraphQL's form of a user.
type actor struct {
	Kind  string `graphql:"__typename"`
	Login string
	User  struct {
		DatabaseID int64 `graphql:"databaseId"`
	} `graphql:"... on User"`
	Bot struct {
		DatabaseID int64 `graphql:"databaseId"`
	} `graphql:"... on Bot"`
}

func (a actor) user() User {
	if a.Kind == "Bot" {
		return botUser(a.Bot.DatabaseID, a.Login)
	}
	return User{ID: a.User.DatabaseID, Login: a.Login}
}

// botUser restores the suffix that GraphQL drops. Without it a bot could pass
// for the person of the same name.
func botUser(id int64, login string) User {
	return User{ID: id, Login: strings.TrimSuffix(login, botSuffix) + botSuffix, Bot: true}
}

// Account is the user that factory acts as.
type Account struct {
	User
	Name string
	// Email is the private address by which GitHub attributes commits.
	Email string
	// Others are the other accounts that this installation of factory has acted as.
	Others []User
}

// Is reports whether factory acts, or has acted, as the user.
func (a Account) Is(user User) bool {
	return user.ID == a.ID || slices.ContainsFunc(a.Others, func(other User) bool { return other.ID == user.ID })
}

// AccountRecorder records that factory acts as an account, and returns the others that are on record.
type AccountRecorder func(context.Context, User) (others []User, err error)

// RecordAccountsWith has each account recorded before Client.Self first returns it. Call it before the Hub is shared.
func (h *Hub) RecordAccountsWith(record AccountRecorder) { h.recordAccount = record }

// Self returns the account of the default credential, or else of the first
// owner's. GitHub is asked once.
func (h *Hub) Self(ctx context.Context) (Account, error) { return h.self(ctx, h.keys.primary()) }

// Self returns the account that acts in this repository, which differs from the
// Hub's when the owner has a token of its own. GitHub is asked once.
func (c *Client) Self(ctx context.Context) (Account, error) {
	key := c.key()
	account, err := c.hub.self(ctx, key)
	if err != nil || c.hub.recordAccount == nil {
		return account, err
	}
	if key.others.Load() == nil {
		others, err := c.hub.recordAccount(ctx, account.User)
		if err != nil {
			return Account{}, err
		}
		key.others.Store(&others)
	}
	account.Others = *key.others.Load()
	return account, nil
}

func (h *Hub) self(ctx context.Context, key *credential) (Account, error) {
	if known := key.self.Load(); known != nil {
		return *known, nil
	}
	account, err := (&route{hub: h, key: key, uncached: true}).whoAmI(ctx)
	if err := requireComplete(account.ID != 0, err); err != nil {
		return Account{}, readError("identify factory's GitHub account", err)
	}
	account.Name = cmp.Or(account.Name, account.Login)
	account.Email = fmt.Sprintf("%d+%s@users.noreply.%s", account.ID, account.Login, h.web.Hostname())
	h.masker.Exempt(account.Login)
	key.self.Store(&account)
	return account, nil
}

func (r *route) whoAmI(ctx context.Context) (Account, error) {
	if r.key.installation == nil {
		// A 403 means an installation's token that was given as a plain one.
		if user, _, err := r.rest().Users.Get(ctx, ""); !Forbidden(err) {
			return Account{User: userFrom(user), Name: user.GetName()}, err
		}
	}
	var query struct {
		Viewer struct {
			DatabaseID int64 `graphql:"databaseId"`
			Login      string
		}
	}
	err := r.query(ctx, &query, nil)
	viewer := User{ID: query.Viewer.DatabaseID, Login: query.Viewer.Login}
	if r.key.installation != nil || strings.HasSuffix(viewer.Login, botSuffix) {
		viewer = botUser(viewer.ID, viewer.Login)
	}
	return Account{User: viewer}, err
}
