package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/mirrors"
)

// clientSettings are the variables and files that lead a run's tools to the daemon's proxy.
type clientSettings struct {
	dir   string // as the run sees it
	env   []string
	files map[string][]byte
}

func (c *clientSettings) set(value string, names ...string) {
	for _, name := range names {
		c.env = append(c.env, name+"="+value)
	}
}

// file adds a file, and returns its path.
func (c *clientSettings) file(name string, content []byte) string {
	c.files[name] = content
	return filepath.Join(c.dir, name)
}

func proxyVariables() []string {
	return []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"}
}

// connectTools returns the variables that lead a run's tools to the network. The files that
// they name go into the run's temp, which it sees at tmp.
func (s *Sandbox) connectTools(r *run, inside Spec, tmp string) ([]string, error) {
	const settingsDir = ".factory"
	if s.mode != Bubblewrap && (s.proxiesAll() || s.proxiesJava()) {
		if err := r.egress.serveOnHost(); err != nil {
			return nil, err
		}
	}
	c := &clientSettings{dir: filepath.Join(tmp, settingsDir), files: map[string][]byte{}}
	proxy, direct := r.egress.url, s.directHosts()
	if s.proxiesAll() {
		c.set(proxy.String(), proxyVariables()...)
		c.set(strings.Join(direct, ","), "NO_PROXY", "no_proxy")
		c.trust(s.fronts, r.spec.Image != nil)
		c.env = append(c.env, mirrors.Env(s.fronts.mirrors, r.spec.Dir)...)
		if npm, _ := s.fronts.mirror(mirrors.NPM); len(npm.Scopes) > 0 {
			c.set(c.file("npmrc", npm.ScopeSettings()), "npm_config_globalconfig")
		}
	} else {
		c.env = inheritedProxyEnv()
	}
	var java javaOptions
	if s.proxiesJava() {
		java = c.java(s.fronts, proxy, direct)
	}
	c.set(strings.Join(append([]string{"-Dmaven.repo.local=" + filepath.Join(inside.Cache, "maven", "repository")}, java.maven...), " "), "MAVEN_OPTS")
	if len(java.gradle) > 0 {
		c.set(strings.Join(java.gradle, " "), "GRADLE_OPTS")
	}
	var errs []error
	for name, content := range c.files {
		path := filepath.Join(r.scratch.tmp(), settingsDir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, content, 0o600))
	}
	return c.env, errors.Join(errs...)
}

// proxiesAll reports whether the proxy variables of a run name factory's proxy, and not the daemon's own.
func (s *Sandbox) proxiesAll() bool { return s.mode == Bubblewrap || len(s.fronts.mirrors) > 0 }

// proxiesJava reports whether Maven and Gradle are led to factory's proxy. Without a sandbox
// they can read the operator's own settings, which only a mirror is a reason to replace.
func (s *Sandbox) proxiesJava() bool {
	_, mirrored := s.fronts.mirror(mirrors.Maven)
	return mirrored || s.mode == Bubblewrap || s.mode == Landlock && s.network.hasUpstream()
}

// directHosts are those that clients keep away from the proxy, for the sake of their own servers.
func (s *Sandbox) directHosts() []string {
	direct := []string{"localhost", "127.0.0.1", "::1", "0.0.0.0", "127.0.0.0/8"}
	if s.mode == Bubblewrap {
		return append(direct, sandboxHostname)
	}
	// On the host's own loopback, only the proxy can come between a client and a mirror.
	// Some clients take one name of loopback for all of them.
	if slices.ContainsFunc(s.fronts.own, endpoint.isLoopback) {
		return nil
	}
	return direct
}

// trust has tools accept the daemon as the registries that it fronts. An image may
// have no authorities of its own, and lacks the files that the daemon's variables name.
func (c *clientSettings) trust(f *fronts, inImage bool) {
	bundle := c.file("authorities.pem", f.authority.bundle)
	c.set(bundle, "SSL_CERT_FILE", "CURL_CA_BUNDLE")
	if len(f.mirrors) > 0 || inImage {
		c.set(bundle, "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO", "NIX_SSL_CERT_FILE", "npm_config_cafile")
		c.set(c.file("node-authorities.pem", f.authority.nodeExtras), "NODE_EXTRA_CA_CERTS")
	}
}
