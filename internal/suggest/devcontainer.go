package suggest

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"
)

type devContainer struct {
	Image    string
	Features map[string]json.RawMessage
	// Each of these is a text, a list of words, or a table of either.
	OnCreateCommand, UpdateContentCommand, PostCreateCommand json.RawMessage

	file string
}

func (p *project) readDevContainer() devContainer {
	name := p.files.first(".devcontainer/devcontainer.json", ".devcontainer.json")
	if name == "" {
		return devContainer{}
	}
	container := devContainer{file: name}
	standard, err := hujson.Standardize([]byte(p.files.text(name) + "\n")) // a comment may be the last line
	if err == nil {
		err = json.Unmarshal(standard, &container)
	}
	if err != nil {
		p.leaveOutUnreadable(Entry{"the dev container", name}, err)
		return devContainer{}
	}
	return container
}

// installsDependencies is a command of a dev container that setup takes the place of.
var installsDependencies = regexp.MustCompile(`^("(npm (ci|install)|yarn( install)?|go mod download|cargo fetch|bundle install|pip3? install -[re] \S+)")?$`)

var generalImage = regexp.MustCompile(`(^|/)(base|universal|ubuntu|debian|alpine|fedora)(:|@|$)`)

// imageOf returns the dev container's image, if that is all of its tools.
func (p *project) imageOf(c devContainer) Entry {
	image := Entry{c.Image, c.file}
	adds := len(c.Features) > 0 || slices.ContainsFunc([]json.RawMessage{c.OnCreateCommand, c.UpdateContentCommand, c.PostCreateCommand},
		func(command json.RawMessage) bool { return !installsDependencies.Match(command) })
	switch {
	case c.file == "":
	case c.Image == "":
		p.leaveOut(Entry{"the dev container", c.file}, "it names no image, and factory builds none")
	case adds:
		p.leaveOut(image, "the dev container adds tools to it, which factory does not")
	case generalImage.MatchString(c.Image):
		p.leaveOut(image, "it is a general image, and not made for this project")
	default:
		return image
	}
	return Entry{}
}

// versionOf returns the version that a feature installs.
func (c devContainer) versionOf(l *language) Entry {
	for _, name := range slices.Sorted(maps.Keys(c.Features)) {
		var options struct{ Version string }
		if slices.Contains(l.aliases, submatch(`/features/(\w+)(:|$)`, name)) && json.Unmarshal(c.Features[name], &options) == nil {
			return Entry{l.pin(c.file, options.Version).tag, c.file}
		}
	}
	return Entry{}
}
