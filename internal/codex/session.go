package codex

import (
	"os"
	"path/filepath"
	"strings"
)

// conversationsDir is where Codex keeps its threads. Codex chooses their ids, so an
// empty file beside them says by its name which thread a session is: SESSION.KIND.THREAD.
const conversationsDir = "sessions"

// HasSession reports whether configDir holds the session's conversation.
func HasSession(configDir, sessionID string) bool { return threadOf(configDir, sessionID+".") != "" }

// threadOf returns the rest of the name that begins with prefix, or "".
func threadOf(configDir, prefix string) string {
	entries, _ := os.ReadDir(filepath.Join(configDir, conversationsDir)) // what cannot be read cannot be resumed
	for _, entry := range entries {
		if thread, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			return thread
		}
	}
	return ""
}

// sessionPrefix tells a thread with a shell from one without, since a thread keeps the tools that it began with.
func (c *conversation) sessionPrefix() string {
	if c.files == nil {
		return c.q.SessionID + ".shell."
	}
	return c.q.SessionID + ".files."
}

// saveSession follows no link out of the directory, which the sandbox can write.
func (c *conversation) saveSession() error {
	root, err := os.OpenRoot(c.q.ConfigDir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(conversationsDir, 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(filepath.Join(conversationsDir, c.sessionPrefix()+c.thread), os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
