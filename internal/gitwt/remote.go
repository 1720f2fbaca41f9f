package gitwt

import (
	"cmp"
	"encoding/base64"
	"errors"
	"net/netip"
	"net/url"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// Remote is where a repository lives at the moment, and the way in.
type Remote struct {
	RepoID int64
	URL    string       // http or https, without credentials
	Token  secret.Value // zero for anonymous access
	// Addresses, if set, are the only ones at which the URL's host is sought, whatever DNS says next.
	Addresses []netip.Addr
	// FollowsRename lets the server send an anonymous fetch elsewhere.
	FollowsRename bool
}

func (r *Remote) authorization() string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+r.Token.Reveal()))
}

func (r *Remote) check() error {
	address, err := url.Parse(r.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.User != nil {
		return errors.New("a remote's URL must be http or https and hold no credentials")
	}
	return nil
}

func (r *Remote) settings() (all []setting) {
	// Git would send the token to wherever a redirect points.
	if !r.FollowsRename || !r.Token.IsZero() {
		all = append(all, setting{"http.followRedirects", "false"})
	}
	if !r.Token.IsZero() {
		all = append(all, setting{"http.extraHeader", "Authorization: " + r.authorization()})
	}
	if address, err := url.Parse(r.URL); err == nil && len(r.Addresses) > 0 {
		var listed []string
		for _, addr := range r.Addresses {
			listed = append(listed, strings.TrimSuffix(netip.AddrPortFrom(addr, 0).String(), ":0")) // in brackets for IPv6
		}
		port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
		all = append(all, setting{"http.curloptResolve", address.Hostname() + ":" + port + ":" + strings.Join(listed, ",")})
	}
	return all
}
