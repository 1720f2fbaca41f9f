package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// language is what holds for every repository that is written in it.
type language struct {
	name    string
	sources string   // a pattern for the extensions of its files
	program string   // the one whose version counts
	runners []string // the programs with which its checks begin
	// aliases are its names in version managers, dev containers and setup actions. The first is that of .NAME-version.
	aliases []string
	// partsToMatch is how many parts of a pinned version the host has to match. With 0, any later version will do.
	partsToMatch int
	// usualTags are those to try, in order, if the repository names no version.
	usualTags []string
}

var (
	golang = &language{
		name: "Go", sources: "go", program: "go", runners: []string{"go"},
		aliases: []string{"go", "golang"}, usualTags: []string{"1"},
	}
	rust = &language{
		name: "Rust", sources: "rs", program: "rustc", runners: []string{"cargo"},
		aliases: []string{"rust"}, partsToMatch: 3, usualTags: []string{"1"},
	}
	java = &language{
		name: "Java", sources: "java|kt", program: "javac", runners: []string{"mvn", "./mvnw", "gradle", "./gradlew"},
		aliases: []string{"java"}, partsToMatch: 1, usualTags: []string{"21", "25"},
	}
	ruby = &language{
		name: "Ruby", sources: "rb", program: "ruby", runners: []string{"bundle"},
		aliases: []string{"ruby"}, partsToMatch: 2, usualTags: []string{"3.4", "3.3"},
	}
	python = &language{
		name: "Python", sources: "py", program: "python3", runners: append([]string{"python", "python3", "uv", "poetry"}, pythonTools...),
		aliases: []string{"python"}, partsToMatch: 2, usualTags: []string{"3.13", "3.12", "3.11", "3.10"},
	}
	node = &language{
		name: "Node.js", sources: "[cm]?[jt]sx?", program: "node", runners: []string{"npm", "npx", "pnpm", "yarn", "bun"},
		aliases: []string{"node", "nodejs"}, partsToMatch: 1, usualTags: []string{"24", "22", "20"},
	}
	// plainMake stands for any other language, in a repository that has nothing but a Makefile to go by.
	plainMake = &language{name: "make", program: "make", usualTags: []string{"stable"}}
)

func languageOf(runner string) *language {
	for _, l := range []*language{golang, rust, java, ruby, python, node} {
		if slices.Contains(l.runners, runner) {
			return l
		}
	}
	return nil
}

// stack is one language's part of a repository.
type stack struct {
	*language
	manifest      string
	needs         []string // the programs without which setup fails
	wants         []want
	setup, checks []string
	// dependencies is a text that names what setup installs.
	dependencies string
	// enter goes before a command that has to find those.
	enter string
	// image is the makers' own, with * for the version, and imageHas its programs beside the basic ones.
	image    string
	imageHas []string

	weight int // one more than the number of its source files
}

// compilers are in every image that is built on buildpack-deps.
var compilers = []string{"make", "cc", "gcc", "g++"}

func (p *project) findStacks() {
	for _, find := range []func() stack{p.goStack, p.rustStack, p.javaStack, p.pythonStack, p.rubyStack, p.nodeStack} {
		if s := find(); s.manifest != "" {
			s.wants = p.comparableWants(append(p.pins(s.language), s.wants...))
			s.weight = 1 + p.files.count(regexp.MustCompile(`\.(`+s.sources+`)$`))
			p.stacks = append(p.stacks, s)
		}
	}
	slices.SortStableFunc(p.stacks, func(a, b stack) int { return cmp.Compare(b.weight, a.weight) })
	if len(p.stacks) == 0 && len(p.makeChecks()) > 0 {
		p.stacks = []stack{{
			language: plainMake, manifest: p.makefile.name, needs: []string{"make"}, image: "buildpack-deps:*", imageHas: compilers, weight: 1,
		}}
		if p.files.count(regexp.MustCompile(`\.c$`)) > 0 {
			p.stacks[0].needs = []string{"make", "cc"}
		}
	}
}

func (p *project) goStack() stack {
	return stack{
		language: golang, manifest: p.files.first("go.mod"), needs: []string{"go"},
		wants: []want{atLeast("go.mod", submatch(`(?m)^go\s+([\d.]+)`, p.files.text("go.mod")))},
		setup: []string{"go mod download"}, checks: []string{"go vet ./...", "go test ./..."},
		image: "golang:*", imageHas: append([]string{"gofmt"}, compilers...),
	}
}

func (p *project) rustStack() stack {
	file := p.files.first("rust-toolchain", "rust-toolchain.toml")
	var pinned struct{ Toolchain struct{ Channel string } }
	if toml.Unmarshal([]byte(p.files.text(file)), &pinned) != nil { // the older form is the bare channel
		pinned.Toolchain.Channel = firstWord(p.files.text(file))
	}
	return stack{
		language: rust, manifest: p.files.first("Cargo.toml"), needs: []string{"cargo", "rustc"},
		wants: []want{
			rust.pin(file, pinned.Toolchain.Channel),
			atLeast("Cargo.toml", submatch(`(?m)^rust-version\s*=\s*["']([\d.]+)`, p.files.text("Cargo.toml"))),
		},
		setup: []string{"cargo fetch"}, checks: []string{"cargo test"}, image: "rust:*", imageHas: compilers,
	}
}

func (p *project) javaStack() stack {
	s := stack{language: java, needs: []string{"javac"}}
	s.wants = []want{java.pin(".sdkmanrc", submatch(`(?m)^java\s*=\s*(\S+)`, p.files.text(".sdkmanrc")))}
	var tool, wrapper, arguments string
	if s.manifest = p.files.first("build.gradle", "build.gradle.kts", "gradlew"); s.manifest != "" {
		tool, wrapper, arguments, s.image = "gradle", "gradlew", " --no-daemon check", "gradle:jdk*"
		s.wants = append(s.wants, java.pin(s.manifest, submatch(`(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)\)`, p.files.text(s.manifest))))
	} else {
		s.manifest = p.files.first("pom.xml")
		tool, wrapper, arguments, s.image = "mvn", "mvnw", " --batch-mode verify", "maven:3-eclipse-temurin-*"
		s.wants = append(s.wants,
			atLeast(s.manifest, submatch(`<(?:java\.version|maven\.compiler\.(?:release|target))>(?:1\.)?(\d+)<`, p.files.text(s.manifest))))
	}
	if s.imageHas = []string{tool, "java"}; p.files.has(wrapper) {
		tool = "./" + wrapper
	} else {
		s.needs = append(s.needs, tool)
	}
	s.checks = []string{tool + arguments}
	return s
}

func (p *project) rubyStack() stack {
	s := stack{
		language: ruby, manifest: p.files.first("Gemfile"), needs: []string{"ruby", "bundle"},
		setup: []string{"bundle config set --local path vendor/bundle && bundle install"},
		image: "ruby:*", imageHas: append([]string{"gem"}, compilers...),
	}
	if version := submatch(`(?m)^ruby\s+["']([\d.]+)["']`, p.files.text("Gemfile")); version != "" { // Bundler takes no other
		s.wants = []want{{Entry: Entry{version, "Gemfile"}, rule: version, tag: version}}
	}
	for _, name := range append(p.files.matching("*.gemspec"), "Gemfile", "Gemfile.lock") {
		s.dependencies += strings.NewReplacer("rspec-", "rspec ", "rubocop-", "rubocop ").Replace(p.files.text(name))
	}
	switch {
	case p.files.count(regexp.MustCompile(`^spec/.*_spec\.rb$`)) > 0 && mentions(s.dependencies, "rspec"):
		s.checks = []string{"bundle exec rspec"}
	case p.files.has("bin/rails"):
		s.checks = []string{"bundle exec rails test"}
	case regexp.MustCompile(`TestTask\.(new|create)\b|task\s*\(?\s*(:test\b|test:)`).MatchString(p.files.text("Rakefile")):
		s.checks = []string{"bundle exec rake test"}
	}
	return s
}
