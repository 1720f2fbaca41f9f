package workspace

import (
	"errors"
	"fmt"
	"testing"

	"github.com/atelier-works/factory/internal/config"
)

func TestLocate(t *testing.T) {
	const listed, unlisted, refused = "https://github.test/acme/lib.git acme/lib true", "https://github.test/acme/other.git acme/other false", ""
	for server, cases := range map[string]map[string]string{
		"https://github.test": {
			"../lib.git": listed, "../../acme/lib/": listed, "git@github.test:acme/lib.git": listed, "github.test:/acme/lib": listed,
			"ssh://git@github.test:2222/acme/lib": listed, "git+ssh://github.test/acme/lib": listed, "ssh+git://github.test/acme/lib": listed,
			"git://github.test/acme/lib.git": listed, "http://GitHub.test/acme/lib": listed, "https://github.test:443/acme/lib": listed,
			"https://me:password@github.test/acme/lib?a=b#c": listed, "../other": unlisted,

			"../../Acme/LIB":                            "https://github.test/Acme/LIB.git Acme/LIB true",
			"./inner":                                   "https://github.test/acme/app.git/inner  false",
			"https://github.test:8443/acme/lib":         "https://github.test:8443/acme/lib  false",
			"https://github.test@other.test/acme/lib":   "https://other.test/acme/lib  false",
			"https://github.test.other.test/acme/lib":   "https://github.test.other.test/acme/lib  false",
			"https://me:password@other.test/a/b/c.git":  "https://other.test/a/b/c.git  false",
			"ssh://git@other.test:2222/group/inner.git": "https://other.test/group/inner.git  false",

			"": refused, "/srv/lib.git": refused, "lib": refused, "~/lib": refused, `C:\lib`: refused, "//other.test/lib": refused,
			"file:///srv/lib.git": refused, "file://localhost/srv/lib": refused, "ext::sh -c id": refused, "ftp://other.test/lib": refused,
			"--upload-pack=id": refused, "https:///lib": refused, "https://other.test/a\nb": refused,
		},
		"https://ghe.test:8443": {
			"git@ghe.test:acme/lib.git": "https://ghe.test:8443/acme/lib.git acme/lib true",
			"../lib":                    "https://ghe.test:8443/acme/lib.git acme/lib true",
			"https://ghe.test/acme/lib": "https://ghe.test/acme/lib  false",
		},
	} {
		cfg := config.Default()
		cfg.GitHub.URL = server
		g := gatherer{Spaces: &Spaces{Config: func() *config.Config { return cfg }}}
		g.plan.Source.Settings.PrivateSubmodules = []string{"acme/lib"}
		for written, want := range cases {
			got := refused
			from, err := g.locate(g.addressOf("acme/app"), written)
			if _, omitted := errors.AsType[*omission](err); !omitted {
				got = fmt.Sprintf("%s %s %t", from.url, from.repo, from.private)
			}
			equal(t, written, got, want)
		}
	}
}
