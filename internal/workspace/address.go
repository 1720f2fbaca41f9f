package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// omission is why a submodule is left out. It may be posted, so it holds no detail of this host.
type omission struct{ cause, remedy string }

func (o *omission) Error() string { return o.cause }

// origin is where a submodule is fetched from.
type origin struct {
	url     *url.URL
	repo    string // owner/name, if it is on factory's own GitHub
	private bool   // the operator lets factory's credential fetch it
}

func (s *Spaces) addressOf(repo string) string { return s.Config().GitHub.URL + "/" + repo + ".git" }

var (
	scpAddress = regexp.MustCompile(`^(?:[\w.-]+@)?([\w.-]{2,}):/?([^:/].*)$`)
	repoPath   = regexp.MustCompile(`^/([\w-]+/[\w.-]+?)(?:\.git)?/*$`)
)

// webAddress returns the http or https address that stands for one in .gitmodules.
func webAddress(parent, written string) (address *url.URL, wasSSH bool, err error) {
	if match := scpAddress.FindStringSubmatch(written); match != nil {
		written = "ssh://" + match[1] + "/" + match[2]
	}
	if strings.HasPrefix(written, "./") || strings.HasPrefix(written, "../") {
		if written, err = url.JoinPath(parent, written); err != nil {
			return nil, false, err
		}
	}
	if address, err = url.Parse(written); err != nil {
		return nil, false, err
	}
	if wasSSH = slices.Contains([]string{"ssh", "git", "git+ssh", "ssh+git"}, address.Scheme); wasSSH {
		address.Scheme, address.Host = "https", strings.TrimSuffix(address.Host, ":"+address.Port())
	}
	if address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, false, errors.New("not a web address")
	}
	host := strings.TrimSuffix(strings.ToLower(address.Host), map[string]string{"http": ":80", "https": ":443"}[address.Scheme])
	return &url.URL{Scheme: address.Scheme, Host: host, Path: address.Path}, wasSSH, nil
}

// locate decides where a submodule is fetched from, and with which credential.
func (g *gatherer) locate(parent, written string) (origin, error) {
	const remedy = "Give it an https address in `.gitmodules` on the default branch."
	if written == "" {
		return origin{}, &omission{"the default branch's `.gitmodules` has no address for it", remedy}
	}
	address, wasSSH, err := webAddress(parent, written)
	if err != nil {
		return origin{}, &omission{"its address is a local path, or of a kind that factory does not fetch", remedy}
	}
	server, _, err := webAddress("", g.Config().GitHub.URL)
	if err != nil {
		return origin{}, err
	}
	match := repoPath.FindStringSubmatch(strings.TrimPrefix(address.Path, server.Path))
	if match == nil || address.Host != server.Host && (!wasSSH || address.Host != server.Hostname()) {
		return origin{url: address}, nil
	}
	listed := slices.ContainsFunc(g.plan.Source.Settings.PrivateSubmodules, func(name string) bool { return strings.EqualFold(name, match[1]) })
	address, err = url.Parse(g.addressOf(match[1]))
	return origin{url: address, repo: match[1], private: listed && !g.plan.Foreign}, err
}

func (g *gatherer) remoteAt(ctx context.Context, from origin) (remote gitwt.Remote, err error) {
	remote.URL = from.url.String()
	switch {
	case from.private:
		found, err := g.Hub.Lookup(ctx, from.repo)
		if err != nil {
			return remote, err
		}
		return g.Remote(ctx, work.Repo{ID: found.ID, Name: found.FullName})
	case from.repo != "":
		remote.FollowsRename = true
	default:
		remote.Addresses, err = g.Sandbox.Vet(ctx, from.url)
	}
	return remote, err
}

// explain turns the error of a fetch into an omission.
func (g *gatherer) explain(ctx context.Context, from origin, err error) error {
	address := work.Code(from.url.String())
	refused := errors.Is(err, gitwt.ErrAccess) || errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrNoToken)
	switch {
	case isHostsFault(ctx, err), from.repo != "" && isGitHubOutage(err): // another server may be gone for good
		return err
	case errors.Is(err, sandbox.ErrPrivateAddress):
		return &omission{address + " is not on the public internet", "If factory may fetch from there, add the host to `sandbox.allow_hosts`."}
	case errors.Is(err, gitwt.ErrNoCommit):
		return &omission{address + " lacks its commit", "Push that commit there."}
	case refused && from.private:
		return &omission{"factory's credential cannot read " + address, "Give it read access to that repository."}
	case refused && from.repo != "" && g.plan.Foreign:
		return &omission{cause: address + " is not public, and someone else's pull request gets no private submodule"}
	case refused && from.repo != "":
		return &omission{address + " is private or does not exist",
			fmt.Sprintf("If it is private, the operator can list %s under `private_submodules` in `per_repo`.", work.Code(from.repo))}
	case refused:
		return &omission{address + " is private, has moved or does not exist", "factory fetches only public repositories from other servers."}
	}
	return &omission{address + " could not be fetched", "See whether that server is up, and whether factory's host can reach it."}
}
