package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fileTools are the tools of a run without a shell, since Codex has no other way to read a file.
// The daemon serves them, within the working directory and the request's ReadDirs.
type fileTools struct {
	dir      string
	shownAs  string // dir, as Codex sees it
	readDirs []string
	writable bool
}

// fileArguments are those of all the tools.
type fileArguments struct {
	Path     string `json:"path"`
	FromLine int    `json:"from_line"`
	Pattern  string `json:"pattern"`
	Glob     string `json:"glob"`
	Content  string `json:"content"`
	Old      string `json:"old"`
	New      string `json:"new"`
}

type fileTool struct {
	name, description, input string
	writes                   bool
	run                      func(ctx context.Context, root *os.Root, name string, arguments fileArguments) (content, error)
}

var allFileTools = []fileTool{
	{
		name: "read_file", run: readFile,
		description: "Reads a text file, with line numbers, or returns a picture, which a script shows with image(). A path is relative to the repository, or absolute.",
		input:       `{"type":"object","properties":{"path":{"type":"string"},"from_line":{"type":"integer"}},"required":["path"]}`,
	},
	{
		name: "search_files", run: searchFiles,
		description: "Finds the lines of the repository that match an RE2 pattern, in the files that match a glob such as src/**/*.go. Without a pattern, it lists those files.",
		input:       `{"type":"object","properties":{"pattern":{"type":"string"},"glob":{"type":"string"}}}`,
	},
	{
		name: "write_file", run: writeFile, writes: true, description: "Creates or replaces a file.",
		input: `{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},"required":["path","content"]}`,
	},
	{
		name: "edit_file", run: editFile, writes: true, description: "Replaces the one occurrence of old in a file with new.",
		input: `{"type":"object","properties":{"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"}},"required":["path","old","new"]}`,
	},
}

func (f *fileTools) offered() []fileTool {
	return slices.DeleteFunc(slices.Clone(allFileTools), func(tool fileTool) bool { return tool.writes && !f.writable })
}

func (f *fileTools) specs() (specs []toolSpec) {
	for _, tool := range f.offered() {
		specs = append(specs, toolSpec{Type: "function", Name: tool.name, Description: tool.description, Input: json.RawMessage(tool.input)})
	}
	return specs
}

func (f *fileTools) call(ctx context.Context, tool string, input json.RawMessage) toolResult {
	output, err := f.run(ctx, tool, input)
	if err != nil {
		output = text(err.Error())
	}
	return toolResult{Content: []content{output}, Success: err == nil}
}

func text(s string) content { return content{Type: "inputText", Text: cmp.Or(s, "(nothing)")} }

func (f *fileTools) run(ctx context.Context, toolName string, input json.RawMessage) (content, error) {
	tools := f.offered()
	i := slices.IndexFunc(tools, func(tool fileTool) bool { return tool.name == toolName })
	if i < 0 {
		return content{}, errors.New("this run has no such tool")
	}
	var arguments fileArguments
	if err := json.Unmarshal(input, &arguments); err != nil {
		return content{}, err
	}
	dir, name := f.locate(arguments.Path)
	if !filepath.IsLocal(name) || tools[i].writes && dir != f.dir {
		return content{}, fmt.Errorf("%s is outside the repository", arguments.Path)
	}
	root, err := os.OpenRoot(dir) // which no link leads out of
	if err != nil {
		return content{}, err
	}
	defer root.Close()
	return tools[i].run(ctx, root, name, arguments)
}

// locate returns the directory that a path is in, and its name there.
func (f *fileTools) locate(path string) (dir, name string) {
	path = filepath.Clean(path)
	for _, dir := range f.readDirs {
		if name, within := strings.CutPrefix(path, dir+"/"); within {
			return dir, name
		}
	}
	return f.dir, strings.TrimPrefix(path, f.shownAs+"/")
}

func writeFile(_ context.Context, root *os.Root, name string, arguments fileArguments) (content, error) {
	// Codex runs git, which would run what its own directory tells it to.
	for part := name; part != "."; part = filepath.Dir(part) {
		info, err := root.Lstat(part)
		if strings.EqualFold(filepath.Base(part), ".git") || err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return content{}, fmt.Errorf("%s is git's own, or a link: nothing is written there", part)
		}
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return content{}, err
	}
	return text("Written."), root.WriteFile(name, []byte(arguments.Content), 0o644)
}

func editFile(ctx context.Context, root *os.Root, name string, arguments fileArguments) (content, error) {
	data, err := load(root, name)
	if err != nil {
		return content{}, err
	}
	if times := strings.Count(string(data), arguments.Old); times != 1 {
		return content{}, fmt.Errorf("old occurs %d times in %s, and has to occur once", times, name)
	}
	return writeFile(ctx, root, name, fileArguments{Content: strings.Replace(string(data), arguments.Old, arguments.New, 1)})
}
