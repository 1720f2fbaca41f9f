package console

import (
	"net"
	"net/http"
	"net/url"
	"strings"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard keeps other sites from reading the Console, framing it or posting to it.
func (c *Console) guard(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin") // a signed link is a credential
		header.Set("Cache-Control", "no-store")
		switch {
		case !c.ownHost(r):
			http.Error(w, "The Console does not answer to this name. To use it, set console.public_url.", http.StatusMisdirectedRequest)
		case crossOrigin.Check(r) != nil && !c.fromPublicURL(r):
			http.Error(w, "The Console takes no form from another site.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// ownHost refuses a name that a stranger has pointed at this address.
func (c *Console) ownHost(r *http.Request) bool {
	name := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(name); ip != nil {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || local != nil && local.IP.Equal(ip) {
			return true
		}
	}
	return strings.EqualFold(name, "localhost") || name != "" && strings.EqualFold(name, c.publicURL().Hostname())
}

// fromPublicURL covers a proxy that rewrites the Host header.
func (c *Console) fromPublicURL(r *http.Request) bool {
	public := c.publicURL()
	return public.Host != "" && strings.EqualFold(r.Header.Get("Origin"), public.Scheme+"://"+public.Host)
}

// publicURL is empty unless console.public_url is set.
func (c *Console) publicURL() *url.URL {
	public, err := url.Parse(strings.TrimRight(c.Config().Console.PublicURL, "/"))
	if err != nil {
		return &url.URL{}
	}
	return public
}

// baseURL is where people reach the Console.
func (c *Console) baseURL() string {
	if public := c.publicURL(); public.Host != "" {
		return public.String()
	}
	return c.LocalURL
}
