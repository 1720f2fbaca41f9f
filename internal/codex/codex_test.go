package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/testkit"
)

// The tests that run Codex are in harness, where every driver has to pass them.

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func TestTestedIsThePinnedVersion(t *testing.T) {
	pinned, err := os.ReadFile(filepath.Join(testkit.Root(), "tools", "package.json"))
	if err != nil || !strings.Contains(string(pinned), `"@openai/codex": "`+string(Tested)+`"`) {
		t.Errorf("tools/package.json does not pin %s: %v", Tested, err)
	}
	if CLI.CheckVersion("0.99.0") == nil || CLI.CheckVersion(Tested) != nil {
		t.Error("only an older version must be refused")
	}
}

func TestFindLooksBehindNpmsLauncher(t *testing.T) {
	npmPackage := filepath.Join(t.TempDir(), "node_modules", "@openai", "codex")
	launcher := filepath.Join(npmPackage, "bin", "codex.js")
	write(t, launcher, "")
	if _, err := CLI.Find(launcher); err == nil || !strings.Contains(err.Error(), Install) {
		t.Errorf("without the platform's package: %v", err)
	}
	platform := "codex-" + runtime.GOOS + "-" + map[string]string{"amd64": "x64", "arm64": "arm64"}[runtime.GOARCH]
	native := filepath.Join("node_modules", "@openai", platform, "vendor", "target", "bin", "codex")
	write(t, filepath.Join(npmPackage, native), "")
	if found, err := CLI.Find(launcher); err != nil || !strings.HasSuffix(found, native) {
		t.Errorf("found %s, %v", found, err)
	}
}

func TestAModelWithoutAPriceIsNotRun(t *testing.T) {
	result, err := new(Runner).Run(t.Context(), harness.Request{Model: "in-house"})
	if err != nil || result.Outcome != harness.NoPrice || !strings.Contains(result.Message, "in-house") {
		t.Errorf("%+v, %v", result, err)
	}
	if err := CheckPrice("in-house", gateway.Prices{"in-house": {Input: 1, Output: 1}}); err != nil {
		t.Error(err)
	}
}

func TestOptionalFieldsAreAskedForAsNull(t *testing.T) {
	schema, err := newReplySchema(json.RawMessage(`{"type":"object","required":["z","list"],"additionalProperties":false,"properties":{
		"z":{"type":"integer"}, "kind":{"type":"string","enum":["a"]},
		"list":{"type":"array","items":{"type":"object","properties":{"note":{"type":"string"}}}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"required":["z","list","kind"]`, `"properties":{"z"`, `"type":["string","null"],"enum":["a",null]`, `"required":["note"]`} {
		if !strings.Contains(string(schema.strict), want) {
			t.Errorf("%s lacks %s", schema.strict, want)
		}
	}
	for said, want := range map[string]string{
		`{"z":9007199254740993, "kind": null, "list":[{"note":null},{"note":"n"}]}`: `{"list":[{},{"note":"n"}],"z":9007199254740993}`,
		`{"z":null,"list":[]}`: "", `{"z":1,"list":null}`: "", `{"z":1,"list":[],"kind":"b"}`: "", `null`: "", `Done.`: "", ``: "",
	} {
		if got, err := schema.read(said); (err == nil) != (want != "") || err == nil && string(got) != want {
			t.Errorf("%s is read as %s, %v", said, got, err)
		}
	}
}

func TestFileToolsStayInTheirPlace(t *testing.T) {
	dir, attached, outside := t.TempDir(), t.TempDir(), t.TempDir()
	write(t, dir+"/src/a.go", "package a\r\nvar x = 1\r\n")
	write(t, dir+"/long.txt", strings.Repeat("line of text\n", 9000))
	write(t, dir+"/.git/config", "var of git")
	write(t, attached+"/log.txt", "attached")
	write(t, outside+"/private", "var outside")
	for link, target := range map[string]string{"out": outside, "settings": ".git", "config": ".git/config"} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Fatal(err)
		}
	}
	files := &fileTools{dir: dir, shownAs: "/sandbox/src/app", readDirs: []string{attached}, writable: true}
	const refused = ""
	for _, c := range []struct{ tool, input, want string }{
		{"read_file", `{"path":"/sandbox/src/app/src/a.go","from_line":2}`, "2\tvar x = 1\n"},
		{"read_file", `{"path":"` + attached + `/log.txt"}`, "attached"},
		{"read_file", `{"path":"long.txt"}`, "read it with from_line"},
		{"read_file", `{"path":"` + outside + `/private"}`, refused},
		{"read_file", `{"path":"../` + filepath.Base(outside) + `/private"}`, refused},
		{"read_file", `{"path":"out/private"}`, refused},
		{"read_file", `{"path":"src"}`, refused},
		{"search_files", `{"pattern":"^var.*1$"}`, "src/a.go:2:var x = 1\n"},
		{"search_files", `{"pattern":"outside","glob":"out/*"}`, "(nothing)"},
		{"search_files", `{"glob":"**/*.go"}`, "src/a.go\n"},
		{"search_files", `{"pattern":"line"}`, "narrow the search"},
		{"search_files", `{"pattern":"("}`, refused},
		{"write_file", `{"path":"new/b.txt","content":"one one two"}`, "Written"},
		{"edit_file", `{"path":"new/b.txt","old":"one","new":"1"}`, refused},
		{"edit_file", `{"path":"new/b.txt","old":"two","new":"2"}`, "Written"},
		{"read_file", `{"path":"new/b.txt"}`, "one one 2"},
		{"write_file", `{"path":"out/new"}`, refused},
		{"write_file", `{"path":"` + attached + `/log.txt"}`, refused},
		{"write_file", `{"path":".GIT/config"}`, refused},
		{"write_file", `{"path":"settings/config"}`, refused},
		{"edit_file", `{"path":"config","old":"git","new":"x"}`, refused},
	} {
		result := files.call(t.Context(), c.tool, json.RawMessage(c.input))
		if result.Success == (c.want == refused) || !strings.Contains(result.Content[0].Text, c.want) {
			t.Errorf("%s %s: %t, %.200q", c.tool, c.input, result.Success, result.Content[0].Text)
		}
	}
	if files.writable = false; files.call(t.Context(), "write_file", json.RawMessage(`{"path":"c"}`)).Success {
		t.Error("a read-only run wrote a file")
	}
}

func TestABaseURLMayEndInACarriageReturn(t *testing.T) {
	if api, err := NewAPI("https://gateway.test/v1\r", secret.New("made-up-key")); err != nil || api.base.Path != "/v1" {
		t.Errorf("the base is %v: %v", api.base, err)
	}
}

func TestACommandIsShownAsTheModelWroteIt(t *testing.T) {
	for reported, want := range map[string]string{
		`/bin/bash -c ls`:                             `ls`,
		`/bin/bash -c 'cat a && ls | head'`:           `cat a && ls | head`,
		`/bin/sh -lc "printf 'a\\n' \"b\" "'"$HOME"'`: `printf 'a\n' "b" "$HOME"`,
		"/bin/bash -c 'cd a\nmake'":                   "cd a\nmake",
		`git status`:                                  `git status`,
	} {
		if got := (item{Command: reported}).command(); got != want {
			t.Errorf("%s is shown as %s", reported, got)
		}
	}
}
