package suggest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// workflowFile is a workflow of GitHub Actions. A key that can have several shapes is kept as a node.
type workflowFile struct {
	On, Env, Jobs yaml.Node
	Defaults      defaults
}

type defaults struct {
	Run struct {
		Directory string `yaml:"working-directory"`
	}
}

type job struct {
	If                                    string
	RunsOn                                yaml.Node `yaml:"runs-on"`
	Env, Container, Services, Environment yaml.Node
	MayFail                               string `yaml:"continue-on-error"`
	Strategy                              struct{ Matrix yaml.Node }
	Defaults                              defaults
	Steps                                 []step

	file     string
	workflow *workflowFile
}

type step struct {
	If, Uses, Run string
	Directory     string `yaml:"working-directory"`
	MayFail       string `yaml:"continue-on-error"`
	With, Env     yaml.Node
}

// texts returns every scalar under a node, keys included. It follows an alias once, since an anchor may hold its own.
func texts(top yaml.Node) (all []string) {
	seen := map[*yaml.Node]bool{}
	var visit func(*yaml.Node)
	visit = func(node *yaml.Node) {
		if node = cmp.Or(node.Alias, node); seen[node] {
			return
		}
		seen[node] = true
		if node.Kind == yaml.ScalarNode {
			all = append(all, node.Value)
		}
		for _, inner := range node.Content {
			visit(inner)
		}
	}
	visit(&top)
	return all
}

// child returns the value of a key, or a zero node.
func child(mapping yaml.Node, key string) yaml.Node {
	for i := 1; i < len(mapping.Content) && mapping.Kind == yaml.MappingNode; i += 2 {
		if mapping.Content[i-1].Value == key {
			return *mapping.Content[i]
		}
	}
	return yaml.Node{}
}

var (
	mainWorkflow  = regexp.MustCompile(`(?i)^(ci|tests?|main|build)\.`)
	otherSystem   = regexp.MustCompile(`(?i)^(windows|macos)`)
	otherOccasion = regexp.MustCompile(`refs/tags|event_name == '(push|release|schedule|workflow_dispatch)'`)
)

// readWorkflows finds the jobs that judge a change on Linux, with those of the likeliest main workflow first.
func (p *project) readWorkflows() {
	names := slices.DeleteFunc(p.files.matching(".github/workflows/*"), func(name string) bool { return !Reads(name) })
	rank := func(name string) int { return -len(mainWorkflow.FindAllString(path.Base(name), 1)) }
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range names {
		if err := p.readWorkflow(name); err != nil {
			p.leaveOutUnreadable(Entry{path.Base(name), name}, err)
		}
	}
}

func (p *project) readWorkflow(name string) error {
	var file workflowFile
	if err := yaml.Unmarshal([]byte(p.files.text(name)), &file); err != nil || !file.judgesChanges() {
		return err
	}
	for i := 1; i < len(file.Jobs.Content); i += 2 { // in the file's order
		j := job{file: name, workflow: &file}
		if err := file.Jobs.Content[i].Decode(&j); err != nil {
			return err
		}
		if !slices.ContainsFunc(texts(j.RunsOn), otherSystem.MatchString) && (!otherOccasion.MatchString(j.If) || strings.Contains(j.If, "pull_request")) {
			p.jobs = append(p.jobs, j)
		}
	}
	return nil
}

func (w workflowFile) judgesChanges() bool {
	events, push := texts(w.On), child(w.On, "push")
	onlyTags := child(push, "tags").Kind != 0 && child(push, "branches").Kind == 0
	return slices.Contains(events, "pull_request") || slices.Contains(events, "merge_group") || slices.Contains(events, "push") && !onlyTags
}
