package config

import (
	"errors"
	"fmt"
	"regexp"

	"github.com/google/go-containerregistry/pkg/name"
)

var (
	imageScheme = regexp.MustCompile(`^(docker|https?)://`)
	imageLogin  = regexp.MustCompile(`^[^/]*@[^/]*/`)
	// The library lets through some names that no registry has, such as ./Dockerfile.
	imagePattern = regexp.MustCompile(`^[\w\[][\w.:\[\]-]*(/[a-z0-9][\w.-]*)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
)

// ParseImage reads the name of a container image, as `docker pull` takes it.
func ParseImage(text string) (string, error) {
	text = imageScheme.ReplaceAllString(text, "")
	if imageLogin.MatchString(text) {
		return "", errors.New("the image's name holds a user or password, and no secret goes in this file: remove it, and use `docker login`")
	}
	if _, err := name.ParseReference(text); err != nil || !imagePattern.MatchString(text) {
		return "", fmt.Errorf("%s is not the name of an image: write one like golang:1.26 or ghcr.io/acme/ci:2", quote(text))
	}
	return text, nil
}
