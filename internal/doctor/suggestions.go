package doctor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/gitwt"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/suggest"
	"github.com/atelier-works/factory/internal/work"
)

// Files fetches a repository, and reads from its default branch what suggestions are made of.
func (d *Doctor) Files(ctx context.Context, hub *github.Hub, info github.Repository) (suggest.Files, error) {
	spaces, remove, err := d.scratchSpaces(hub)
	if err != nil {
		return nil, err
	}
	defer remove()
	mirror, err := spaces.Fetch(ctx, repoOf(info, ""))
	if err != nil {
		return nil, err
	}
	sha, err := mirror.Head(ctx, info.DefaultBranch)
	if err != nil {
		return nil, err
	}
	return readFiles(ctx, mirror, sha)
}

func readFiles(ctx context.Context, mirror *gitwt.Mirror, sha string) (suggest.Files, error) {
	const roomForALockfile = 16 * config.MaxFileBytes
	blobs, err := mirror.Blobs(ctx, sha)
	if err != nil {
		return nil, err
	}
	files := suggest.Files{}
	for _, blob := range blobs {
		var content []byte
		if suggest.Reads(blob.Path) {
			content, err = mirror.ReadFile(ctx, sha, blob.Path, roomForALockfile)
			if err != nil && !errors.Is(err, gitwt.ErrNoFile) && !errors.Is(err, gitwt.ErrTooLarge) {
				return nil, err
			}
		}
		files[blob.Path] = string(content)
	}
	return files, nil
}

// Host finds the tools that a repository's commands would find, by looking from inside the sandbox.
func (d *Doctor) Host(ctx context.Context) (suggest.Host, error) {
	scratch, err := makeScratch()
	if err != nil {
		return suggest.Host{}, err
	}
	defer removeScratch(scratch)
	box, err := d.OpenSandbox(ctx, filepath.Join(scratch, "tmp"))
	if err != nil {
		return suggest.Host{}, err
	}
	host := suggest.Host{Tools: suggest.Tools{}, RunsImages: box.RunsImages()}
	programs, _, err := probe(ctx, box, `IFS=:; for dir in $PATH; do ls "$dir" 2>/dev/null; done`)
	if err != nil {
		return host, fmt.Errorf("list the host's programs: %w", err)
	}
	for program := range strings.FieldsSeq(programs) {
		host.Tools[program] = ""
	}
	for tool, command := range suggest.Probes() {
		output, works, err := probe(ctx, box, command)
		if err != nil {
			return host, fmt.Errorf("run %s: %w", work.Code(command), err)
		}
		if delete(host.Tools, tool); works {
			host.Tools[tool] = work.VersionIn(strings.TrimSpace(output) + ".0.0") // a new Java has no minor number
		}
	}
	return host, nil
}

func probe(ctx context.Context, box *sandbox.Sandbox, command string) (output string, works bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out bytes.Buffer
	// Asked for their version, these would download what they lack.
	offline := []string{"COREPACK_ENABLE_NETWORK=0", "GOTOOLCHAIN=local", "RUSTUP_AUTO_INSTALL=0"}
	result, err := box.Shell(ctx, sandbox.Spec{Env: offline, Stdout: &out}, "exec 2>&1; "+command)
	return out.String(), result.ExitCode == 0, err
}
