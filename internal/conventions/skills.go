package conventions

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/gitwt"
)

// maxSkillBytes bounds what is written out for each run.
const maxSkillBytes = 32 << 20

var (
	skillPath    = regexp.MustCompile(`^\.claude/skills/[^/]+/SKILL\.md$`)
	subagentPath = regexp.MustCompile(`^\.claude/agents/.+\.md$`)
)

// Skills counts a commit's skills and subagents.
type Skills struct {
	Skills    int `json:"skills"`
	Subagents int `json:"subagents"`
	LeftOut   int `json:"left_out"` // files of theirs for which there is no room
}

// Skills says what WriteSkills would write.
func (c *Commit) Skills() Skills {
	_, counted := c.skillFiles()
	return counted
}

// skillFiles puts the definitions first, so that a large asset cannot crowd one out.
func (c *Commit) skillFiles() (fitting []gitwt.Blob, counted Skills) {
	var definitions, assets []string
	for _, name := range c.paths {
		switch {
		case !filepath.IsLocal(name) || filepath.Clean(name) != name: // git's trees can hold any name
		case skillPath.MatchString(name):
			definitions, counted.Skills = append(definitions, name), counted.Skills+1
		case subagentPath.MatchString(name):
			definitions, counted.Subagents = append(definitions, name), counted.Subagents+1
		case strings.HasPrefix(name, ".claude/skills/"):
			assets = append(assets, name)
		}
	}
	if len(definitions) == 0 {
		return nil, counted
	}
	room := maxSkillBytes
	for _, name := range append(definitions, assets...) {
		if blob := c.files[name]; blob.Size > room {
			counted.LeftOut++
		} else {
			blob.Path = name
			fitting, room = append(fitting, blob), room-blob.Size
		}
	}
	return fitting, counted
}

// WriteSkills writes skills/ and agents/ into dir, as plain files. Nothing else of
// .claude goes there, since its settings, hooks and MCP servers would run code.
func (c *Commit) WriteSkills(ctx context.Context, dir string) error {
	blobs, _ := c.skillFiles()
	contents, err := c.contents(ctx, blobs)
	if err != nil {
		return err
	}
	err = os.MkdirAll(dir, 0o700)
	for _, blob := range blobs {
		name, mode := filepath.Join(dir, strings.TrimPrefix(blob.Path, ".claude/")), os.FileMode(0o600)
		if blob.Executable {
			mode = 0o700
		}
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, contents[blob.ID], mode))
	}
	return err
}
