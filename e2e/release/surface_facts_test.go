package release_test

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/ssa"

	"github.com/atelier-works/factory/e2e/rig"
	"github.com/atelier-works/factory/internal/cli"
	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/testkit"
)

func (s surface) addCommands() {
	for queue := []*cobra.Command{cli.Commands()}; len(queue) > 0; queue = queue[1:] {
		cmd := queue[0]
		queue = append(queue, cmd.Commands()...)
		s.add("command", cmd.CommandPath())
		for _, alias := range cmd.Aliases {
			s.add("command", cmd.CommandPath(), "alias", alias)
		}
		addFlag := func(flag *pflag.Flag) {
			s.add("flag", cmd.CommandPath(), "--"+flag.Name, flag.Value.Type())
			if flag.Shorthand != "" { // a line of its own, so that a flag may gain one
				s.add("flag", cmd.CommandPath(), "--"+flag.Name, "-"+flag.Shorthand)
			}
		}
		cmd.LocalFlags().VisitAll(addFlag)
		cmd.InheritedFlags().VisitAll(addFlag)
	}
}

// addOutputs has the commands whose --json is neither a reply of the API nor the config.
func (s surface) addOutputs(code *scope) {
	for _, use := range code.stores("Command", "Use") {
		for _, usage := range code.texts(use.Val) {
			name, _, _ := strings.Cut(usage, " ")
			if slices.Contains([]string{"backup", "doctor", "preview", "restore", "version"}, name) {
				for _, call := range reach(use.Parent()).calls("printJSON") {
					s.addType("output factory "+name+" $", typeArgument(call))
				}
			}
		}
	}
}

func (s surface) addEnvironment(code *scope) {
	rig.Must(config.LoadSecrets(config.Default(), func(name string) string {
		s.add("env", name)
		return ""
	}))
	// The rest, such as PATH and those of toolchains, are no settings of factory's.
	ours := regexp.MustCompile(`^(FACTORY_|ANTHROPIC_|XDG_|NO_COLOR)\w*$`)
	for _, call := range code.calls("Getenv", "LookupEnv") {
		for _, name := range code.texts(call.Args[len(call.Args)-1]) {
			if ours.MatchString(name) {
				s.add("env", name)
			}
		}
	}
}

func (s surface) addConfig() {
	file := decodeSchema(config.Schema())
	s.addSchema("config $", file)
	// A repository's file has no schema. Its keys are those of per_repo that its parser takes.
	for key, value := range decodeSchema(file.Properties["per_repo"].Others).Properties {
		if _, err := config.ParseRepoSettings([]byte(key + ":\n")); err == nil {
			s.addSchema("repo-config $."+key, value)
		}
	}
}

func (s surface) addAPI(d *rig.Daemon) {
	type body struct {
		Content map[string]struct{ Schema *schema }
	}
	type operation struct {
		Parameters []struct {
			Name, In string
			Schema   *schema
		}
		RequestBody body
		Responses   map[string]body
	}
	doc := rig.Get[struct {
		Servers    []struct{ URL string }
		Paths      map[string]map[string]operation
		Components struct{ Schemas struct{ Error *schema } }
	}](d, "/openapi.json")

	s.addSchema("api error $", doc.Components.Schemas.Error)
	for path, methods := range doc.Paths {
		for method, op := range methods {
			route := "api " + strings.ToUpper(method) + " " + doc.Servers[0].URL + path
			addBody := func(role string, b body) {
				for mediaType, media := range b.Content {
					s.add(route, role, mediaType)
					s.addSchema(route+" "+role+" $", media.Schema)
				}
			}
			for _, p := range op.Parameters {
				s.addSchema(route+" "+p.In+" "+p.Name, p.Schema)
			}
			addBody("request", op.RequestBody)
			for status, reply := range op.Responses {
				if strings.HasPrefix(status, "2") {
					addBody(status, reply)
				}
			}
		}
	}
}

// addRoutes has those outside the API. No caller sees the name of a wildcard.
func (s surface) addRoutes(code *scope) {
	route, wildcard := regexp.MustCompile(`^[A-Z]+ /[^%]*$`), regexp.MustCompile(`\{\w+\}`)
	for _, call := range code.calls("Handle", "HandleFunc") {
		for _, pattern := range code.texts(call.Args[1]) {
			if route.MatchString(pattern) && !strings.Contains(pattern, " /api/") {
				s.add("route", wildcard.ReplaceAllString(pattern, "{}"))
			}
		}
	}
}

// addSignals has the names that operators mute and alert on.
func (s surface) addSignals(code *scope) {
	for _, event := range notify.Events() {
		s.add("event", string(event))
	}
	for _, store := range code.stores("RaiseNoticeParams", "Code") {
		for _, name := range known(code.texts(store.Val)) {
			s.add("notice", name)
		}
	}
	for _, call := range code.calls("NewDesc") {
		for _, name := range known(code.texts(call.Args[0])) {
			s.add("metric", name)
		}
	}
}

func (s surface) addFlows(code *scope) {
	add := func(name, run ssa.Value) {
		for _, name := range known(code.texts(name)) {
			if name != "preview" { // its database ends with the command, so no run of it meets an upgrade
				s.addFlow(name, reach(run))
			}
		}
	}
	for _, kind := range []string{"Definition", "Stage"} {
		for _, name := range code.stores(kind, "Name") {
			for _, run := range code.stores(kind, "Run") {
				if holder(run.Addr) == holder(name.Addr) {
					add(name.Val, run.Val)
				}
			}
		}
	}
	for _, call := range code.calls("Register") {
		if len(call.Args) == 3 { // the scheduler, a name and a job
			add(call.Args[1], call.Args[2])
		}
	}
	for _, store := range code.stores("Failure", "Step") {
		s.addType("failure $", owner(store.Addr))
	}
}

func (s surface) addFlow(name string, code *scope) {
	s.add("flow", name)
	for _, call := range code.calls("Input") {
		s.addType("flow "+name+" input $", typeArgument(call))
	}
	// Every other kind of step is built on one of these.
	for _, call := range code.calls("StepAndSave", "Commit") {
		if result := typeArgument(call); result != nil { // a transaction has a Commit too
			for _, step := range code.texts(call.Args[1]) {
				s.addType("step "+name+" "+step+" $", result)
			}
		}
	}
}

func (s surface) addChecksums(pattern string) {
	for _, path := range rig.Must(filepath.Glob(filepath.Join(testkit.Root(), pattern))) {
		s.add("sha256", filepath.Base(path), fmt.Sprintf("%x", sha256.Sum256([]byte(read(path)))))
	}
}

func known(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" || strings.Contains(text, "%") })
}
