package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	loginPattern     = regexp.MustCompile(`^\w[\w-]{0,99}(\[bot\])?$`)
	reviewerPattern  = regexp.MustCompile(`^\w[\w-]{0,99}(\[bot\]|/[\w.-]+)?$`)
	variablePattern  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	discordIDPattern = regexp.MustCompile(`^\d+$`)
	slackIDPattern   = regexp.MustCompile(`^[UW][A-Z0-9]{2,}$`)
	emailPattern     = regexp.MustCompile(`^[^\s<>@]+@[^\s<>@]+$`)
	hostPattern      = regexp.MustCompile(`^((\*\.)?\w[\w.-]*|\[[0-9a-f:.]+\])(:\d{1,5})?$`)
	namePattern      = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	// badBranch follows git check-ref-format, and refuses what git would take for an option.
	badBranch = regexp.MustCompile(`[\s~^:?*\[\\]|\.\.|@\{|//|^[-/.]|/\.|[/.]$|\.lock(/|$)|^@$`)
)

// maxLabel is GitHub's limit, in characters.
const maxLabel = 50

// normalise checks text against one of the formats that tags name, and returns
// its one spelling.
func normalise(format, text string) (string, error) {
	if format == "prose" {
		return text, nil
	}
	text = strings.TrimSpace(text)
	if format != "shell" && strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("%s has a line break or control character: write it on one line", quote(text))
	}
	name := narrow(text)
	switch format {
	case "repo":
		return ParseRepo(text)
	case "owner":
		return matching(loginPattern, strings.ToLower(strings.Trim(name, "@/")), "a user or organisation", "acme")
	case "login":
		return matching(loginPattern, strings.TrimPrefix(name, "@"), "a GitHub login", "octocat")
	case "reviewer":
		return matching(reviewerPattern, strings.TrimPrefix(name, "@"), "a login or team", "octocat or acme/backend")
	case "variable":
		return matching(variablePattern, strings.TrimPrefix(name, "$"), "a variable's name", "NPM_TOKEN")
	case "scope":
		return matching(scopePattern, "@"+strings.TrimPrefix(name, "@"), "a scope of npm", `"@acme"`)
	case "discord-id":
		return matching(discordIDPattern, strings.Trim(name, "<@!>"), "a Discord user id", "123456789012345678")
	case "slack-id":
		return matching(slackIDPattern, strings.Trim(name, "<@>"), "a Slack member id", "U012AB3CDE")
	case "name":
		return matching(namePattern, strings.ToLower(name), "a name of up to 40 letters, digits and dashes", "slow-tests")
	case "email":
		return matching(emailPattern, strings.Trim(name, "<>"), "an email address", "factory@example.com")
	case "image":
		return ParseImage(name)
	case "host":
		return parseHost(name)
	case "service", "listen":
		return parseAddress(name, format == "listen")
	case "url", "server":
		return parseURL(name, format == "server")
	case "mirror":
		return parseMirrorURL(name)
	case "endpoint":
		return parseEndpoint(name)
	case "command", "directory":
		return parsePath(text, format == "directory")
	case "word":
		return name, nil
	case "label":
		text = strings.ReplaceAll(text, "\u00A0", " ") // as copied from a web page
	}
	return text, checkText(format, text)
}

// checkText covers the formats whose text is kept as it was typed.
func checkText(format, text string) error {
	switch {
	case format == "label" && (utf8.RuneCountInString(text) > maxLabel || strings.Contains(text, ",")):
		return fmt.Errorf("%s cannot be a label: write at most 50 characters and no comma", quote(text))
	case format == "identity" && strings.ContainsAny(text, "<>"):
		return fmt.Errorf("%s has angle brackets: write the name alone, and the address in git.email", quote(text))
	case format == "branch" && badBranch.MatchString(text):
		return fmt.Errorf("%s is not a branch name: write one like main or release/1.0", quote(text))
	case format == "branch_prefix" && badBranch.MatchString(text+"issue"):
		return fmt.Errorf("%s cannot begin a branch name: write one like factory/ or bot-", quote(text))
	case format == "pattern" && !doublestar.ValidatePattern(text):
		return fmt.Errorf("%s is not a path pattern: write one like deploy/ or *.tf, and close every [ and {", quote(text))
	case format == "pattern" && strings.Contains(text, ", "):
		return fmt.Errorf("%s would be one path: write each on a line of its own, or ? for a space after a comma", quote(text))
	}
	return nil
}

func matching(pattern *regexp.Regexp, text, what, example string) (string, error) {
	if !pattern.MatchString(text) {
		return "", fmt.Errorf("%s is not %s: write one like %s", quote(text), what, example)
	}
	return text, nil
}

func parseHost(text string) (string, error) {
	text = strings.ToLower(text)
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text, _, _ = strings.Cut(rest, "/")
	}
	if strings.HasPrefix(text, ".") { // as in NO_PROXY
		text = "*" + text
	}
	text = strings.TrimSuffix(text, "/")
	if _, port, err := net.SplitHostPort(text); err == nil {
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return "", fmt.Errorf("%s is not a host and a port: write one like registry.example.com:8443", quote(text))
		}
	}
	return matching(hostPattern, text, "a host", "registry.example.com")
}

// parseAddress reads host:port. To listen, port 0 or an empty host will do, and
// a port alone is on loopback.
func parseAddress(text string, listen bool) (string, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(text), "http://"), "/")
	if _, err := strconv.Atoi(address); err == nil && listen {
		address = "127.0.0.1:" + address
	}
	host, port, splitErr := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	goodHost := hostPattern.MatchString(address) && !strings.HasPrefix(host, "*") || listen && host == ""
	if splitErr != nil || portErr != nil || !goodHost || number == 0 && !listen {
		return "", fmt.Errorf("%s is not an address: write host:port, like 127.0.0.1:8420", quote(text))
	}
	return address, nil
}

func parseURL(text string, isGitHub bool) (string, error) {
	whole := text
	if isGitHub && !strings.Contains(text, "://") {
		whole = "https://" + text
	}
	address, err := url.Parse(whole)
	if err == nil && address.User != nil {
		return "", errors.New("the URL holds a user or password, and no secret goes in this file: remove it")
	}
	if err != nil || !isWebAddress(address) || strings.ContainsAny(text, "?# ") {
		return "", fmt.Errorf("%s is not a web address: write one like https://example.com", quote(text))
	}
	address.Host = strings.ToLower(address.Host)
	plain := strings.TrimRight(address.String(), "/")
	switch {
	case !isGitHub:
		return plain, nil
	case sameServer(address.Hostname(), "github.com") || address.Host == "api.github.com":
		return "https://github.com", nil
	case strings.HasSuffix(address.Host, ".ghe.com"):
		return "https://" + strings.TrimPrefix(address.Host, "api."), nil
	}
	return strings.TrimSuffix(plain, "/api/v3"), nil
}

func isWebAddress(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func parsePath(text string, absolute bool) (string, error) {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			text = filepath.Join(home, rest)
		}
	}
	if !absolute {
		return text, nil
	}
	if !filepath.IsAbs(text) {
		return "", fmt.Errorf("%s is a relative path: write it in full, like /opt/toolchain", quote(text))
	}
	return filepath.Clean(text), nil
}
