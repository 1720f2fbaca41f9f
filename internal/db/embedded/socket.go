package embedded

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
)

const (
	socketName = ".s.PGSQL." + port
	// longestSocketPath is macOS's limit; Linux allows four bytes more.
	longestSocketPath = 103
)

// chooseSocketDir finds a name for the server's directory that a socket address
// can hold. The socket stays there, behind that directory's permissions.
func (c *cluster) chooseSocketDir() error {
	// Settings split a path at commas, and clients disagree on spaces in a URL.
	if len(c.home(socketName)) <= longestSocketPath && !strings.ContainsAny(c.home(), ", \t\n\"") {
		c.socketDir = c.home()
		return nil
	}
	// The same name every time, so that a link left by a kill is used again.
	sum := sha256.Sum256([]byte(c.dir + c.password.Reveal()))
	link := fmt.Sprintf("/tmp/factory-db-%x", sum[:8])
	_ = os.Remove(link)
	if os.Symlink(c.home(), link) != nil { // another user has taken the name
		link = "/tmp/factory-db-" + rand.Text()
		if err := os.Symlink(c.home(), link); err != nil {
			return fmt.Errorf("link to the socket: %w: choose a state directory with a short, plain path", err)
		}
	}
	c.socketDir = link
	return nil
}

func (c *cluster) removeSocketLink() {
	if c.socketDir != "" && c.socketDir != c.home() {
		_ = os.Remove(c.socketDir)
	}
}
