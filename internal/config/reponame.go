package config

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var (
	// repoURL matches a web, clone or scp-style address, and captures its host and path.
	repoURL  = regexp.MustCompile(`^(?:[a-z+]+://(?:[^/@]*@)?([^/]+)/|git@([^:/]+):|([^/@]+\.[^/@]+)/)([^?#]*)`)
	repoName = regexp.MustCompile(`^\w[\w-]{0,99}/[\w.-]{1,100}$`)
)

// ParseRepo turns a repository's name or URL into owner/name, in lower case.
func ParseRepo(text string) (string, error) {
	_, name := splitRepo(text)
	if !repoName.MatchString(name) || strings.HasSuffix(name, "/.") || strings.HasSuffix(name, "/..") {
		remedy := "write owner/name or its URL"
		if strings.HasSuffix(name, "/*") || loginPattern.MatchString(name) {
			remedy += ", or list a whole owner under owners"
		}
		return "", fmt.Errorf("%s is not a repository: %s", quote(text), remedy)
	}
	return name, nil
}

func splitRepo(text string) (host, name string) {
	name = strings.ToLower(narrow(text))
	if match := repoURL.FindStringSubmatch(name); match != nil {
		host, _, _ = strings.Cut(match[1]+match[2]+match[3], ":")
		parts := strings.Split(match[4], "/")
		name = strings.Join(parts[:min(2, len(parts))], "/") // the rest leads to a page of it
	}
	return host, strings.TrimSuffix(strings.Trim(name, "/"), ".git")
}

// checkServer refuses a URL on another server, where the same name may belong
// to someone else.
func checkServer(repo, githubURL string) error {
	host, _ := splitRepo(repo)
	server, err := url.Parse(githubURL)
	if err != nil || host == "" || sameServer(host, server.Hostname()) {
		return err
	}
	if sameServer(host, "github.com") {
		return nil // github.url may be a proxy in front of it
	}
	return fmt.Errorf("%s is not on %s: set github.url to its server", quote(repo), githubURL)
}

func sameServer(a, b string) bool {
	return strings.TrimPrefix(a, "www.") == strings.TrimPrefix(b, "www.")
}
