package mirrors

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	cargoConfigPath = "/config.json"
	maxListing      = 64 << 20
)

// These find the package's name in the path of one of its files.
var (
	npmFile    = regexp.MustCompile(`/(@[\w.-]+/[\w.-]+)/|/([\w.-]+)/-/[^/]+\.tgz$`)
	pythonFile = regexp.MustCompile(`/([\w.]+)-[^/]+\.whl$|/([\w.-]+)-[^/-]+\.(?:tar\.gz|tar\.bz2|zip)$`)
	separators = regexp.MustCompile(`[-_.]+`)
	cargoField = regexp.MustCompile(`\\\{[\w-]+\\\}`)
)

// lists reports whether a mirror names u as a package's file. Many keep files beside their index, not under it.
// The mirror is asked each time, because a client with a lockfile or a cache never reads the listing.
func (f *Front) lists(ctx context.Context, m Mirror, u *url.URL) (bool, error) {
	file := *u
	switch m.Kind {
	case NPM:
		if name := nameIn(npmFile, file.Path); name != "" {
			return f.links(ctx, m, "/"+strings.Replace(name, "/", "%2f", 1), "application/vnd.npm.install-v1+json, application/json", tarballs, &file)
		}
	case PyPI:
		file.Path = strings.TrimSuffix(file.Path, ".metadata")
		if name := nameIn(pythonFile, file.Path); name != "" {
			return f.links(ctx, m, "/"+strings.ToLower(separators.ReplaceAllString(name, "-"))+"/", "text/html", anchors, &file)
		}
	case Cargo:
		return f.isCrate(ctx, m, u)
	}
	return false, nil
}

func nameIn(pattern *regexp.Regexp, path string) string {
	if match := pattern.FindStringSubmatch(path); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// page returns no reply, and no error, if the mirror works but has no such page.
func (f *Front) page(ctx context.Context, m Mirror, path, accept string) (*http.Response, error) {
	reply, err := f.ask(ctx, m, path, accept)
	if err != nil {
		return nil, err
	}
	if err := f.faultIn(ctx, m, reply); err != nil || reply.StatusCode != http.StatusOK {
		reply.Body.Close()
		return nil, err
	}
	return reply, nil
}

// links reports whether a page of the mirror links to file.
func (f *Front) links(ctx context.Context, m Mirror, path, accept string, linksIn func(io.Reader) []string, file *url.URL) (bool, error) {
	reply, err := f.page(ctx, m, path, accept)
	if reply == nil {
		return false, err
	}
	defer reply.Body.Close()
	return slices.ContainsFunc(linksIn(io.LimitReader(reply.Body, maxListing)), func(link string) bool {
		target, err := reply.Request.URL.Parse(link)
		return err == nil && sameOrigin(target, file) && target.Path == file.Path
	}), nil
}

func tarballs(page io.Reader) (links []string) {
	var listing struct {
		Versions map[string]struct{ Dist struct{ Tarball string } }
	}
	_ = json.NewDecoder(page).Decode(&listing) // what is not a listing lists nothing
	for _, version := range listing.Versions {
		links = append(links, version.Dist.Tarball)
	}
	return links
}

func anchors(page io.Reader) (links []string) {
	for tokens := html.NewTokenizer(page); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		for _, attribute := range token.Attr {
			if token.Data == "a" && attribute.Key == "href" {
				links = append(links, attribute.Val)
			}
		}
	}
	return links
}

// cargoConfig is an index's config.json, without its auth-required.
type cargoConfig struct {
	Download string `json:"dl"`
	API      string `json:"api,omitempty"`
}

func readCargoConfig(m Mirror, body io.Reader) (config cargoConfig, err error) {
	if json.NewDecoder(io.LimitReader(body, maxListing)).Decode(&config) != nil || config.Download == "" {
		return config, m.fault(Unusable, "has a config.json that is not Cargo's", "Correct "+m.key("url")+": it has to be a sparse index.")
	}
	return config, nil
}

// isCrate reports whether u fits the pattern of the index's downloads.
func (f *Front) isCrate(ctx context.Context, m Mirror, u *url.URL) (bool, error) {
	reply, err := f.page(ctx, m, cargoConfigPath, "application/json")
	if reply == nil {
		return false, err
	}
	defer reply.Body.Close()
	config, err := readCargoConfig(m, reply.Body)
	if err != nil {
		return false, err
	}
	if !strings.Contains(config.Download, "{") {
		config.Download = strings.TrimSuffix(config.Download, "/") + "/{crate}/{version}/download"
	}
	template, err := url.Parse(config.Download)
	if err != nil || !sameOrigin(template, u) {
		return false, nil
	}
	return regexp.MatchString("^"+cargoField.ReplaceAllStringFunc(regexp.QuoteMeta(template.Path), func(field string) string {
		if strings.Contains(field, "prefix") {
			return `[\w-]{1,2}(/[\w-]{1,2})?`
		}
		return `[\w.+-]+`
	})+"$", u.Path)
}

// askForNoToken rewrites an index's config.json. Cargo would otherwise stop for want of a token that it does not need.
func askForNoToken(m Mirror, reply *http.Response) error {
	if reply.StatusCode != http.StatusOK || reply.Request.Method == http.MethodHead {
		return nil
	}
	config, err := readCargoConfig(m, reply.Body)
	if err != nil {
		return err
	}
	body, err := json.Marshal(config)
	reply.Header.Del("Content-Length")
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return err
}
