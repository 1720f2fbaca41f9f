package agent

import (
	"embed"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed all:sample
var sample embed.FS

// Issue is a sample issue of the sample project.
type Issue struct {
	Title string
	Body  string
}

// task is an issue with everything that the stand-in says and does about it.
type task struct {
	Issue `yaml:",inline"`

	Summary   string
	Draft     string
	Criteria  []evidence
	Questions []string
	Flow      []string // the boxes of the diagram

	Plan    string
	Edits   []edit
	Subject string
	Done    string

	Review string
	Nit    struct{ At, Message string } // At is some text on a line of greet.sh
}

// edit replaces Before with After. Without Before, After is the whole file.
type edit struct{ Path, Before, After string }

// Project returns the files of the sample project by path: a greeter with tests,
// which needs only a POSIX shell.
func Project() map[string]string {
	const root = "sample/project"
	files := map[string]string{}
	must(fs.WalkDir(sample, root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := sample.ReadFile(path)
		files[strings.TrimPrefix(path, root+"/")] = string(data)
		return err
	}))
	return files
}

// Issues returns the issues for which the stand-in has a real draft and a real
// change. The last is in Japanese.
func Issues() []Issue {
	var issues []Issue
	for _, t := range sampleTasks() {
		issues = append(issues, t.Issue)
	}
	return issues
}

func sampleTasks() []task {
	data, err := sample.ReadFile("sample/issues.yaml")
	must(err)
	var tasks []task
	must(yaml.Unmarshal(data, &tasks))
	return tasks
}

// must is for reading the embedded sample, which cannot fail once the tests pass.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

// taskFor finds a sample by the title of its issue or of its pull request.
func taskFor(title string) task {
	if exists("greet.sh") {
		for _, t := range sampleTasks() {
			if strings.Contains(title, t.Title) || strings.Contains(title, t.Subject) {
				return t
			}
		}
	}
	return genericTask(title)
}

func genericTask(title string) task {
	note := noteFor(title, "Recorded by the scripted agent of the demo.")
	return task{
		Issue:   Issue{Title: title},
		Summary: fmt.Sprintf("Record the request in `%s`.", note.Path),
		Draft: fmt.Sprintf("## Goal\n\n%s\n\n## Approach\n\nThe scripted agent has no model, so it records "+
			"this request in `%s`. Claude would study the code and propose a real change here.\n", title, note.Path),
		Criteria: []evidence{{Criterion: fmt.Sprintf("`%s` names the request", note.Path), How: "Its heading is the title."}},
		Flow:     []string{"Issue", note.Path},
		Plan:     "I will record the request in a note.",
		Edits:    []edit{note},
		Subject:  "Add a note on " + slug(title),
		Done:     fmt.Sprintf("The request is recorded in `%s`.", note.Path),
		Review:   "The change is small and does what it says. Nothing needs to change.",
	}
}

// noteFor adds a line to the file named after a title, so it is always a change.
func noteFor(title, sentence string) edit {
	path := "notes/" + slug(title) + ".md"
	text, err := os.ReadFile(path)
	if err != nil {
		text = []byte("# " + title + "\n")
	}
	return edit{Path: path, After: string(text) + "\n" + sentence + "\n"}
}

var notSlug = regexp.MustCompile(`[^a-z0-9]+`)

// slug gets a checksum when it leaves out more than spaces, to keep titles apart.
func slug(title string) string {
	lower := strings.ToLower(title)
	name := notSlug.ReplaceAllString(lower, "-")
	name = strings.Trim(name[:min(len(name), 40)], "-")
	if name != strings.ReplaceAll(lower, " ", "-") {
		name += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(title)))
	}
	return strings.TrimPrefix(name, "-")
}
