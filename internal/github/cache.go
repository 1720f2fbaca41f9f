package github

import (
	"bytes"
	"crypto/sha256"
	"math"
	"net/url"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/atelier-works/factory/internal/secret"
)

const (
	cacheBudget   = 4 << 20
	entryOverhead = 256
)

// cache keeps answers for conditional requests, whose 304s cost no quota. An
// answer is only ever used after GitHub has confirmed it.
type cache struct {
	mu           sync.Mutex
	pages        *simplelru.LRU[digest, page]
	size, budget int
}

type digest [sha256.Size]byte

type page struct {
	etag, link string
	body       []byte
}

func (p page) size() int { return entryOverhead + len(p.etag) + len(p.link) + len(p.body) }

// cacheKey includes the token, because each sees its own GitHub.
func cacheKey(token secret.Value, address *url.URL) digest {
	return sha256.Sum256([]byte(token.Reveal() + " " + address.String()))
}

func newCache(budget int) *cache {
	c := &cache{budget: budget}
	// Bytes bound the cache, not the count. The only error is for a count below one.
	c.pages, _ = simplelru.NewLRU(math.MaxInt, func(_ digest, p page) { c.size -= p.size() })
	return c
}

// get returns the zero page if none is kept.
func (c *cache) get(key digest) page {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, _ := c.pages.Get(key)
	return kept
}

func (c *cache) put(key digest, p page) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages.Remove(key)
	if p.etag == "" || p.size() > c.budget/8 {
		return
	}
	p.body = bytes.Clone(p.body) // without the reader's spare capacity
	c.pages.Add(key, p)
	for c.size += p.size(); c.size > c.budget; {
		c.pages.RemoveOldest()
	}
}
