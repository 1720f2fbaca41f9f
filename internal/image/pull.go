package image

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/atelier-works/factory/internal/work"
)

const maxConfigBytes = 8 << 20

// These end a registry that trickles, and so is never silent.
var (
	pinDeadline  = work.Deadline{Base: 5 * time.Minute, Rate: 1}
	pullDeadline = work.Deadline{Base: 10 * time.Minute, Rate: 64 << 10}
)

func hostPlatform() v1.Platform { return v1.Platform{OS: "linux", Architecture: runtime.GOARCH} }

// Pin returns the digest for which a name stands now. It is that of all the image's platforms,
// so that instances on different processors agree.
//
// The error is an *Error if a person has to act, and a *work.Stalled if the registry may come back.
func (s *Store) Pin(ctx context.Context, imageName string) (work.Image, error) {
	defer work.WaitingFor(ctx, "the image "+imageName)()
	digest, err := s.lookUp(ctx, imageName)
	if err != nil {
		return work.Image{}, explain(ctx, imageName, err)
	}
	return work.Image{Name: imageName, Digest: digest}, nil
}

func (s *Store) lookUp(ctx context.Context, imageName string) (digest string, err error) {
	ref, err := s.reference(imageName)
	if err != nil {
		return "", err
	}
	if pinned, ok := ref.(name.Digest); ok {
		return pinned.DigestStr(), nil
	}
	ctx, cancel := pinDeadline.Context(ctx, func() int64 { return 0 })
	defer cancel()
	options, hangUp, err := s.connect(ctx, ref)
	if err != nil {
		return "", err
	}
	defer hangUp()
	// Docker Hub does not count this as a pull, but other registries need not answer it in full.
	head, err := remote.Head(ref, options...)
	if err == nil {
		return head.Digest.String(), nil
	} else if _, down := errors.AsType[*outage](err); down {
		return "", err
	}
	whole, err := remote.Get(ref, options...)
	if err != nil {
		return "", err
	}
	return whole.Digest.String(), nil
}

// pull unpacks an image into an empty directory, and returns its ENV.
func (s *Store) pull(ctx context.Context, image work.Image, root string) (env []string, err error) {
	ref, err := s.reference(image.Name)
	if err != nil {
		return nil, err
	}
	limit := s.MaxBytes()
	into, err := newUnpacker(root, limit, s.CheckDisk)
	if err != nil {
		return nil, err
	}
	defer into.root.Close()
	ctx, cancel := pullDeadline.Context(ctx, into.taken.Load)
	defer cancel()
	options, hangUp, err := s.connect(ctx, ref)
	if err != nil {
		return nil, err
	}
	defer hangUp()
	found, err := forThisHost(ref.Context().Digest(image.Digest), options)
	if err != nil {
		return nil, err
	}
	if env, err = examine(found, limit); err != nil {
		return nil, err
	}
	layers, err := found.Layers()
	for i := 0; err == nil && i < len(layers); i++ {
		err = into.apply(ctx, layers[i])
	}
	if err != nil {
		return nil, err
	}
	into.addMountPoints()
	return env, nil
}

func forThisHost(ref name.Digest, options []remote.Option) (v1.Image, error) {
	found, err := remote.Get(ref, options...)
	if err != nil {
		return nil, err
	}
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	for _, entry := range listed.Manifests {
		if entry.Platform != nil && entry.Platform.Satisfies(hostPlatform()) {
			return index.Image(entry.Digest)
		}
	}
	return nil, otherPlatform()
}

// examine refuses what it can before any layer is fetched, and returns the image's ENV.
// The library holds each blob to the size that the manifest states.
func examine(image v1.Image, limit int64) (env []string, err error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	if size := manifest.Config.Size; size < 0 || size > maxConfigBytes {
		return nil, fmt.Errorf("its configuration is not within %d MiB", maxConfigBytes>>20)
	}
	left := limit
	for _, layer := range manifest.Layers {
		if layer.Size < 0 || layer.Size > left {
			return nil, tooLarge(limit)
		}
		left -= layer.Size
	}
	settings, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	if platform := settings.Platform(); platform == nil || !platform.Satisfies(hostPlatform()) {
		return nil, otherPlatform()
	}
	return slices.DeleteFunc(settings.Config.Env, func(pair string) bool {
		return strings.Index(pair, "=") < 1 || strings.ContainsRune(pair, 0)
	}), nil
}
