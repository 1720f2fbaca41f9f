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
	answers      *simplelru.LRU[digest, cachedAnswer]
	size, budget int
}

type digest [sha256.Size]byte

type cachedAnswer struct {
	etag, link string
	body       []byte
}

func (p cachedAnswer) size() int { return entryOverhead + len(p.etag) + len(p.link) + len(p.body) }

// cacheKey includes the token, because each sees its own GitHub.
func cacheKey(token secret.Value, address *url.URL) digest {
	return sha256.Sum256([]byte(token.Reveal() + " " + address.String()))
}

func newCache(budget int) *cache {
	c := &cache{budget: budget}
	// Bytes bound the cache, not the count. The only error is for a count below one.
	c.answers, _ = simplelru.NewLRU(math.MaxInt, func(_ digest, p cachedAnswer) { c.size -= p.size() })
	return c
}

// get returns the zero page if none is kept.
func (c *cache) get(key digest) cachedAnswer {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, _ := c.answers.Get(key)
	return kept
}

func (c *cache) put(key digest, p cachedAnswer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers.Remove(key)
	if p.etag == "" || p.size() > c.budget/8 {
		return
	}
	p.body = bytes.Clone(p.body) // without the reader's spare capacity
	c.answers.Add(key, p)
	for c.size += p.size(); c.size > c.budget; {
		c.answers.RemoveOldest()
	}
}
