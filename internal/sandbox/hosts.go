package sandbox

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// registries are reachable from every run. Hosts that serve anyone's uploads
// under one name, such as github.com and storage.googleapis.com, are not here.
func registries() []string {
	return []string{
		"proxy.golang.org", "sum.golang.org",
		"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io",
		"pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
		"crates.io", "index.crates.io", "static.crates.io", "static.rust-lang.org",
		"rubygems.org", "index.rubygems.org",
		"repo.maven.apache.org", "repo1.maven.org",
		"plugins.gradle.org", "plugins-artifacts.gradle.org", "services.gradle.org",
		"api.nuget.org", "packagist.org", "repo.packagist.org",
		"repo.hex.pm", "builds.hex.pm", "pub.dev", "hackage.haskell.org",
	}
}

// hostRule is a host that the operator listed.
type hostRule struct {
	host     string // lower case, without a final dot
	port     int    // 0 stands for 80 and 443
	wildcard bool   // the names under host, not host itself
}

func parseHostRules(texts []string) ([]hostRule, error) {
	var rules []hostRule
	for _, text := range texts {
		rule, ok := parseHostRule(text)
		if !ok {
			return nil, fmt.Errorf("%q is not a host: write example.com, example.com:8443 or *.example.com", text)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func parseHostRule(text string) (hostRule, bool) {
	var rule hostRule
	text, rule.wildcard = strings.CutPrefix(strings.ToLower(text), "*.")
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return hostRule{}, false
		}
		text, rule.port = host, int(number)
	}
	if addr, err := netip.ParseAddr(strings.Trim(text, "[]")); err == nil {
		rule.host = addr.Unmap().String()
		return rule, !rule.wildcard && addr.Zone() == ""
	}
	rule.host = strings.TrimSuffix(text, ".")
	const maxName, letters = 253, "abcdefghijklmnopqrstuvwxyz0123456789-_."
	return rule, rule.host != "" && len(rule.host) <= maxName && strings.Trim(rule.host, letters) == ""
}

// endpoint is one port of one host.
type endpoint struct {
	host string
	port int
}

func parseEndpoint(text string) (endpoint, error) {
	rule, ok := parseHostRule(text)
	if !ok || rule.wildcard || rule.port == 0 {
		return endpoint{}, fmt.Errorf("%q is not a host and a port: write it like localhost:5432", text)
	}
	return endpoint{rule.host, rule.port}, nil
}

func (e endpoint) String() string { return net.JoinHostPort(e.host, strconv.Itoa(e.port)) }

// asRule is what the operator would add to allow_hosts.
func (e endpoint) asRule() string {
	if e.isWeb() {
		return e.host
	}
	return e.String()
}

func (e endpoint) isWeb() bool { return e.port == 80 || e.port == 443 }

func (e endpoint) isLoopback() bool {
	addr, err := netip.ParseAddr(e.host)
	return e.host == "localhost" || err == nil && (addr.IsLoopback() || addr.IsUnspecified())
}

func (r hostRule) matches(e endpoint) bool {
	if r.port != e.port && (r.port != 0 || !e.isWeb()) {
		return false
	}
	if r.wildcard {
		return strings.HasSuffix(e.host, "."+r.host)
	}
	return e.host == r.host
}

// addressTest returns the test that e's addresses must pass, or nil if e is not
// allowed at all. The more exactly the operator named it, the more it may be.
func addressTest(rules []hostRule, e endpoint) func(netip.Addr) bool {
	switch {
	case slices.ContainsFunc(rules, func(r hostRule) bool { return !r.wildcard && r.matches(e) }):
		return netip.Addr.IsValid
	case slices.ContainsFunc(rules, func(r hostRule) bool { return r.matches(e) }):
		return netip.Addr.IsGlobalUnicast // a private network, but not this machine or its link
	case e.isWeb() && slices.Contains(registries(), e.host):
		return isPublic
	}
	return nil
}

func isPublic(addr netip.Addr) bool {
	if nat64 := netip.MustParsePrefix("64:ff9b::/96"); nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	reserved := []string{
		"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4",
		"::/96", "64:ff9b:1::/48", "2002::/16", "fec0::/10",
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() &&
		!slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) })
}

// Lists reports whether the operator has put a registry's host in AllowHosts.
func (s *Sandbox) Lists(registry string) bool {
	host, ok := parseHostRule(registry)
	at := endpoint{host.host, cmp.Or(host.port, 443)}
	return ok && slices.ContainsFunc(s.allowed, func(r hostRule) bool { return r.matches(at) })
}
