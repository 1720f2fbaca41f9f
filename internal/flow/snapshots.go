package flow

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// snapshots gives each run one config for its whole life, so that a replay
// takes the same turns whichever instance it is on.
type snapshots struct {
	clock   work.Clock
	db      *db.DB
	current func() *config.Config

	mu      sync.Mutex
	saved   *config.Config
	digest  string
	savedAt time.Time
}

// save stores the live config and returns its digest. It does so again each hour,
// since cleanup deletes old snapshots that no run uses.
func (s *snapshots) save(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cfg := s.current()
	if cfg == s.saved && s.clock.Since(s.savedAt) < time.Hour {
		return s.digest, nil
	}
	encoded, err := json.Marshal(cfg)
	if err != nil {
		return "", fmt.Errorf("encode the config: %w", err)
	}
	sum := sha256.Sum256(encoded)
	digest := hex.EncodeToString(sum[:])
	if err := s.db.SaveConfigSnapshot(ctx, digest, encoded); err != nil {
		return "", err
	}
	s.saved, s.digest, s.savedAt = cfg, digest, s.clock.Now().Round(0) // the wall clock also counts a suspension
	return digest, nil
}

func (s *snapshots) load(ctx context.Context, digest *string) (*config.Config, error) {
	if digest == nil {
		return s.current(), nil
	}
	s.mu.Lock()
	saved, savedDigest := s.saved, s.digest
	s.mu.Unlock()
	if *digest == savedDigest {
		return saved, nil
	}
	encoded, err := s.db.GetConfigSnapshot(ctx, *digest)
	if err != nil {
		return nil, err
	}
	cfg := config.Default() // for keys that are newer than the snapshot
	if err := json.Unmarshal(encoded, cfg); err != nil {
		return nil, fmt.Errorf("decode the run's config: %w", err)
	}
	return cfg, nil
}
