package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// saved gives a file as different editors save it.
var saved = map[string]func(string) string{
	"plain":        func(text string) string { return text },
	"BOM and CRLF": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
	"UTF-16": func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	},
}

// homeWith returns the environment of a user who has one file, or one variable if name begins with $.
func homeWith(t *testing.T, name, content string) func(string) string {
	t.Helper()
	env := map[string]string{"HOME": t.TempDir()}
	if variable, is := strings.CutPrefix(name, "$"); is {
		env[variable] = content
	} else if path := filepath.Join(env["HOME"], name); os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
		t.Fatal("cannot write", path)
	}
	return func(name string) string { return env[name] }
}

func TestSettingsAreFoundWithoutTheirTokens(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{".npmrc", "; ours\n@acme:registry=https://npm.pkg.github.com\nregistry = \"https://Corp.test/npm/\" # all\n" +
			"//corp.test/npm/:_authToken=hunter2\n//npm.pkg.github.com/:_authToken=${GH_PACKAGES}\nalways-auth\n",
			"npm https://corp.test/npm NPM_MIRROR_TOKEN; npm https://npm.pkg.github.com GH_PACKAGES beside @acme"},
		{".npmrc", "registry=http://localhost:4873\n//localhost:4873/:_password=hunter2\n", "npm http://localhost:4873 NPM_MIRROR_TOKEN"},
		{".npmrc", "registry=https://corp.test\n//other.test/:_authToken=hunter2\n", "npm https://corp.test"},
		{".npmrc", "registry=https://registry.npmjs.org/\n//registry.npmjs.org/:_authToken=hunter2\n", ""},
		{".npmrc", "registry=https://corp.test/hunter2Hunter2hunter2/npm\n", "npm seems to hold a token"},
		{".npmrc", "registry=https://corp.test/${TOKEN}/npm\n", "npm a plain web address"},
		{".yarnrc.yml", "# ours\nnpmRegistryServer: \"https://corp.test/npm/\"\nnpmRegistries:\n  //corp.test/npm:\n    npmAuthToken: hunter2\n" +
			"npmScopes:\n  acme:\n    npmRegistryServer: https://npm.pkg.github.com\n    npmAuthToken: ${GH_PACKAGES}\n",
			"npm https://corp.test/npm NPM_MIRROR_TOKEN; npm https://npm.pkg.github.com GH_PACKAGES beside @acme"},
		{".yarnrc.yml", "npmScopes: hunter2\n", "npm not valid YAML, and was not read"},
		{".yarnrc", "# registry \"https://old.test\"\n\"@acme:registry\" \"https://a.test\"\nregistry \"https://corp.test/\"\nlastUpdateCheck 1\n",
			"npm https://corp.test; npm https://a.test beside @acme"},
		{".config/go/env", "GOPRIVATE=corp.test\nGOPROXY=https://me:hunter2@corp.test/go,direct\n", "go https://corp.test/go GO_MIRROR_TOKEN"},
		{"$GOPROXY", "corp.test|https://proxy.golang.org,direct", "go https://corp.test beside"},
		{"$GOPROXY", "https://proxy.golang.org,direct", ""},
		{"$PIP_INDEX_URL", "https://me:hunter2#@corp.test/simple/", "pypi https://corp.test/simple PYPI_MIRROR_TOKEN"},
		{"$PIP_INDEX_URL", "https://me:12/hunter2@corp.test/simple/", "pypi a plain web address"},
		{"$PIP_INDEX_URL", "https://corp.test/simple?key=hunter2", "pypi seems to hold a token"},
		{".pip/pip.conf", "# ours\n[global]\nextra-index-url =\n    https://a.test/simple\n    https://pypi.org/simple\nindex_url: https://corp.test/simple\n",
			"pypi https://corp.test/simple; pypi https://a.test/simple beside"},
		{"$UV_DEFAULT_INDEX", "corp=https://corp.test/simple", "pypi https://corp.test/simple"},
		{".config/uv/uv.toml", "[[index]]\nurl = 'https://hunter2@corp.test/simple'\ndefault = true\n", "pypi https://corp.test/simple PYPI_MIRROR_TOKEN"},
		{".config/uv/uv.toml", "index-url = 'https://corp.test/simple'\n", "pypi https://corp.test/simple"},
		{".config/uv/uv.toml", "index-url = hunter2\n", "pypi not valid TOML, and was not read"},
		{".m2/settings.xml", `<?xml version="1.0" encoding="ISO-8859-1"?>
			<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0"><servers><server><id>corp</id><password>hunter2</password></server></servers>
			<mirrors><!-- <mirror><url>https://old.test</url></mirror> --><mirror><id>corp</id><mirrorOf>*,!x</mirrorOf><url>
			https://corp.test/maven/ </url></mirror><mirror><url>http://0.0.0.0/</url><blocked>true</blocked></mirror></mirrors>
			<profiles><profile><repositories><repository><id>central</id><url>http://central</url></repository></repositories></profile></profiles></settings>`,
			"maven https://corp.test/maven MAVEN_MIRROR_TOKEN"},
		{".m2/settings.xml", "<settings><password>a&hunter2</password>", "maven not valid XML, and was not read"},
		{".cargo/config.toml", "[source.crates-io]\nreplace-with = 'corp'\n[registries.corp]\nindex = 'sparse+https://corp.test/index/'\ntoken = 'hunter2'\n",
			"cargo https://corp.test/index CARGO_MIRROR_TOKEN"},
		{".cargo/config", "[registries]\nold = { index = 'https://corp.test/index.git' }\n", "cargo only sparse ones"},
	} {
		for how, save := range saved {
			if c.name[0] == '$' && how != "plain" {
				continue
			}
			found := Find(homeWith(t, c.name, save(c.content)))
			wanted := slices.DeleteFunc(strings.Split(c.want, "; "), func(want string) bool { return want == "" })
			same := slices.EqualFunc(found, wanted, func(s Setting, want string) bool {
				kind, rest, _ := strings.Cut(want, " ")
				said := strings.Join(strings.Fields(s.URL+" "+s.TokenEnv+map[bool]string{true: " beside"}[s.KeepPublic]+" "+strings.Join(s.Scopes, " ")), " ")
				return string(s.Kind) == kind && (said == rest || s.Problem != "" && strings.HasSuffix(s.Problem, rest))
			})
			if !same || strings.Contains(fmt.Sprint(found), "hunter2") {
				t.Errorf("%s, %s: got %+v, want %s", c.name, how, found, c.want)
			}
		}
	}
}

func TestGoSettingsComeFromItsFileAndTheEnvironmentWins(t *testing.T) {
	home := homeWith(t, ".config/go/env", "GOPRIVATE=*.corp.test,github.com/acme\nGONOSUMDB=old\nGOPROXY=https://corp.test\nGOBIN=/x\n")
	got := GoSettings(func(name string) string { return map[string]string{"GONOSUMDB": "new"}[name] + home(name) })
	if want := []string{"GOPRIVATE=*.corp.test,github.com/acme", "GONOSUMDB=new"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
