package image

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/atelier-works/factory/internal/work"
)

// silence is how long a registry or a credential helper may say nothing.
const silence = time.Minute

// isWellKnown reports whether images may come from a registry that the operator has not listed.
func isWellKnown(host string) bool {
	return strings.HasSuffix(host, ".gcr.io") || strings.HasSuffix(host, "-docker.pkg.dev") || slices.Contains([]string{
		name.DefaultRegistry, "registry-1.docker.io", "ghcr.io", "quay.io", "gcr.io", "public.ecr.aws", "mcr.microsoft.com",
		"registry.gitlab.com", "registry.k8s.io", "registry.access.redhat.com", "cgr.dev", "nvcr.io",
	}, host)
}

// OwnRegistry returns the registry of an image if the operator has to list it, and otherwise "".
func OwnRegistry(imageName string) string {
	ref, err := name.ParseReference(imageName)
	if err != nil {
		return ""
	}
	if host := strings.ToLower(ref.Context().RegistryStr()); !isWellKnown(host) {
		return host
	}
	return ""
}

// reference parses the name of an image that may be pulled.
func (s *Store) reference(imageName string) (name.Reference, error) {
	ref, err := name.ParseReference(imageName)
	if err != nil {
		return nil, err
	}
	if host := OwnRegistry(imageName); host != "" && !s.Sandbox.Lists(host) {
		return nil, notAllowed("is on "+work.Code(host)+", which is not a well-known registry", host)
	}
	return ref, nil
}

// connect returns the options for asking a registry, and what closes the connections afterwards.
func (s *Store) connect(ctx context.Context, ref name.Reference) (options []remote.Option, hangUp func(), err error) {
	patience := cmp.Or(s.patience, silence)
	login, err := s.login(ctx, ref.Context(), patience)
	if err != nil {
		return nil, nil, err
	}
	guarded, hangUp := s.Sandbox.Transport()
	return []remote.Option{
		remote.WithContext(ctx), remote.WithAuth(login), remote.WithTransport(&transport{guarded, patience}), remote.WithUserAgent("factory"),
		remote.WithRetryBackoff(remote.Backoff{Steps: 1}), // the flow waits, and holds no worker meanwhile
	}, hangUp, nil
}

// login reads Docker's config, and asks the credential helper that it names.
// The library cannot interrupt a helper, so one that hangs is left behind and not started again.
func (s *Store) login(ctx context.Context, repo name.Repository, patience time.Duration) (authn.Authenticator, error) {
	select {
	case found := <-s.logins.DoChan(repo.String(), func() (any, error) { return authn.DefaultKeychain.Resolve(repo) }):
		if found.Err != nil {
			return nil, &Error{
				Code: "image_refused", Cause: "needs Docker's credentials, which cannot be read: " + work.Code(found.Err.Error()),
				Remedy: "Mend Docker's `config.json` or its credential helper for factory's user",
			}
		}
		return found.Val.(authn.Authenticator), nil
	case <-time.After(patience):
		return nil, &outage{errors.New("the credential helper in Docker's config does not answer")}
	case <-ctx.Done():
		return nil, &outage{fmt.Errorf("read Docker's credentials: %w", context.Cause(ctx))}
	}
}
