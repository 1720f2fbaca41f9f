package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/image"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// SourceFor is Source for an item, with the image in which that works. The image's name is
// looked up once for the item, and again after a person's retry, who may have pushed a mended one.
func (s *Spaces) SourceFor(ctx context.Context, cfg *config.Config, it work.Item) (Source, error) {
	source, err := s.Source(ctx, cfg, it.Repo)
	if err != nil {
		return source, err
	}
	name := source.Settings.Image
	pin, err := s.DB.GetImagePin(ctx, it.ID)
	switch {
	case err != nil && !db.Missing(err):
		return source, err
	case pin.Name == name && (name == "" || pin.Retries == it.Retries):
		source.Image = work.Image{Name: name, Digest: pin.Digest}
		return source, nil
	case name == "":
		return source, s.DB.DeleteImagePin(ctx, it.ID)
	}
	if source.Image, err = s.PinImage(ctx, name); err == nil {
		source.Image.Digest, err = s.DB.SaveImagePin(ctx, db.SaveImagePinParams{ItemID: it.ID, Name: name, Digest: source.Image.Digest, Retries: it.Retries})
	}
	return source, err
}

// PinImage returns what the name of an image stands for now.
func (s *Spaces) PinImage(ctx context.Context, name string) (work.Image, error) {
	if err := s.checkMode(name); err != nil {
		return work.Image{}, err
	}
	return s.Images.Pin(ctx, name)
}

func (s *Spaces) checkMode(name string) error {
	if s.Sandbox.RunsImages() {
		return nil
	}
	return &image.Error{
		Image: name, Code: "image_needs_bubblewrap", Cause: "needs bubblewrap, and this host's sandbox is " + work.Code(s.Sandbox.Mode()),
		Remedy: "Remove `image`, or restart factory with bubblewrap, which `factory doctor` tells how to get",
	}
}

// ReadyImage sees to it that a source's image, if it has one, is on this host and that the agent runs in it.
func (s *Spaces) ReadyImage(ctx context.Context, source Source) error {
	lease, err := s.useImage(ctx, source)
	if lease != nil {
		lease.Release()
	}
	return err
}

// useImage returns nil for a source that names no image.
func (s *Spaces) useImage(ctx context.Context, source Source) (*image.Lease, error) {
	if source.Settings.Image == "" {
		return nil, nil
	}
	if err := s.checkMode(source.Settings.Image); err != nil { // another instance may have pinned it
		return nil, err
	}
	lease, err := s.Images.Use(ctx, source.Image)
	if err != nil {
		return nil, err
	}
	if lease.Pulled {
		s.trimmed.Store(false)
	}
	if err := s.tryAgents(ctx, source, &lease.Image); err != nil {
		lease.Release()
		return nil, err
	}
	return lease, nil
}

// image keeps the plan's image on this host until the workspace is left.
func (s *Space) image(ctx context.Context) (_ *sandbox.Image, err error) {
	if s.lease == nil {
		s.lease, err = s.spaces.useImage(ctx, s.plan.Source)
	}
	if s.lease == nil {
		return nil, err
	}
	return &s.lease.Image, nil
}

// tryAgents finds out, before anything is spent, whether the host's agents can work in an image.
func (s *Spaces) tryAgents(ctx context.Context, source Source, inside *sandbox.Image) error {
	unusable := &image.Error{Image: source.Image.Name, Code: "image_unusable"}
	if inside.Bash() == "" {
		unusable.Cause, unusable.Remedy = "has no bash, which the agent needs for its shell", "Add bash to it or name an image that has it"
		return unusable
	}
	for _, program := range s.AgentPrograms(s.Config()) {
		trial := agentTrial{source.Image.Digest, program}
		if _, passed := s.passedTrials.Load(trial); passed {
			continue
		}
		complaint, err := s.tryAgent(ctx, inside, program)
		if err != nil {
			return err
		}
		if complaint != "" {
			unusable.Cause, unusable.Output = "cannot run the agent "+work.Code(filepath.Base(program)), complaint
			unusable.Remedy = "Name an image with a current C library, such as one based on Debian, or install the agent's native build in place of a script"
			return unusable
		}
		s.passedTrials.Store(trial, true)
	}
	return nil
}

type agentTrial struct{ digest, program string }

// tryAgent starts the image's shell and then the agent. The complaint is empty if both work.
func (s *Spaces) tryAgent(ctx context.Context, inside *sandbox.Image, program string) (complaint string, err error) {
	const patience = 2 * time.Minute
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, spec := range []sandbox.Spec{
		{Path: inside.Bash(), Args: []string{"-c", ":"}},
		{Path: program, Args: []string{"--version"}, ReadPaths: []string{program}, Env: []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}},
	} {
		said := work.Tail{Limit: 2000}
		spec.Project, spec.Image, spec.Stdout, spec.Stderr = "trial", inside, &said, &said
		result, err := s.Sandbox.Run(limited, spec)
		switch {
		case ctx.Err() != nil || work.ShortageIn(err) != nil:
			return "", errors.Join(ctx.Err(), err)
		case result.Starved != nil:
			return "", result.Starved
		case err != nil:
			complaint, _ = work.CauseAndRemedy(err)
			return complaint, nil
		case result.ExitCode != 0:
			return strings.TrimSpace(fmt.Sprintf("%s\n[%s exited with %d]", said.Bytes(), filepath.Base(spec.Path), result.ExitCode)), nil
		}
	}
	return "", nil
}
