// Package registry is a container registry on loopback, with images made from this machine's own programs.
package registry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Server is go-containerregistry's own registry.
type Server struct {
	// Host is what the names of its images begin with.
	Host string

	front, back *httptest.Server // pushes go to the second, past any Interceptor
	interceptor atomic.Pointer[Interceptor]
}

// Interceptor answers a pull's request, or passes it on.
type Interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Start returns a Server that the caller must Close.
func Start() *Server {
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	s := &Server{back: httptest.NewServer(handler)}
	s.front = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.interceptor.Load(); intercept != nil && *intercept != nil {
			(*intercept)(w, r, handler)
		} else {
			handler.ServeHTTP(w, r)
		}
	}))
	s.Host = s.front.Listener.Addr().String()
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.front.CloseClientConnections()
	s.front.Close()
	s.back.Close()
}

// Intercept replaces the Interceptor. Nil removes it.
func (s *Server) Intercept(intercept Interceptor) { s.interceptor.Store(&intercept) }

// Image is what Push makes an image of.
type Image struct {
	Env    []string
	Layers []Layer
	// Architecture defaults to this machine's.
	Architecture string
}

// Push stores an image under a name such as ci:1, and returns its whole name. Several make an index.
func (s *Server) Push(tag string, images ...Image) (string, error) {
	ref, err := name.ParseReference(s.back.Listener.Addr().String() + "/" + tag)
	if err != nil {
		return "", err
	}
	index := v1.ImageIndex(empty.Index)
	for _, image := range images {
		built, platform, err := image.build()
		if err != nil {
			return "", err
		}
		if len(images) == 1 {
			return s.Host + "/" + tag, remote.Write(ref, built)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: built, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return s.Host + "/" + tag, remote.WriteIndex(ref, index)
}

func (i Image) build() (v1.Image, *v1.Platform, error) {
	settings := &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: v1.Config{Env: i.Env}, RootFS: v1.RootFS{Type: "layers"}}
	if i.Architecture != "" {
		settings.Architecture = i.Architecture
	}
	built, err := mutate.ConfigFile(empty.Image, settings)
	for _, entries := range i.Layers {
		layer, packErr := entries.pack()
		if err = errors.Join(err, packErr); err != nil {
			break
		}
		built, err = mutate.AppendLayers(built, layer)
	}
	return built, settings.Platform(), err
}

func (l Layer) pack() (v1.Layer, error) {
	level := gzip.BestSpeed
	if slices.ContainsFunc(l, Entry.isProgram) { // which would take seconds to pack and unpack
		level = gzip.NoCompression
	}
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, level) // the level is valid
	archive := tar.NewWriter(zipped)
	for _, entry := range l {
		entry.Size = int64(len(entry.Content))
		if err := archive.WriteHeader(&entry.Header); err != nil {
			return nil, err
		}
		if _, err := io.WriteString(archive, entry.Content); err != nil {
			return nil, err
		}
	}
	if err := errors.Join(archive.Close(), zipped.Close()); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed.Bytes())), nil })
}
