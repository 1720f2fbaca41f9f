package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	errNoSession = errors.New("no such session")

	titleLine   = regexp.MustCompile(`(?m)^Title: (.+)$`)
	commentLine = regexp.MustCompile(`(?m)^[ \t-]*comment_id: (\d+)`)
)

// session is what a resumed run needs to know of the earlier ones. It is kept
// where Claude Code keeps a conversation.
type session struct {
	id, path string // without a path it is not kept

	Title    string
	Rejected string // why the last draft was
	Comments []int64
	Messages []string // that steer it
	CostUSD  float64
}

func openSession(configDir, id string, resume bool) (*session, error) {
	s := &session{id: id}
	if configDir != "" && id != "" {
		s.path = filepath.Join(configDir, "projects", "demo", id+".jsonl")
	}
	data, err := os.ReadFile(s.path)
	switch {
	case resume && (err != nil || json.Unmarshal(data, s) != nil):
		return s, errNoSession
	case !resume && err == nil:
		return s, fmt.Errorf("session ID %s is already in use", id)
	}
	return s, nil
}

// hear takes from a prompt the little that the stand-in understands.
func (s *session) hear(prompt string) {
	s.hearMessages(prompt)
	var title string
	if match := titleLine.FindStringSubmatch(prompt); match != nil {
		title = strings.TrimSpace(match[1])
	}
	s.Title = cmp.Or(s.Title, title, "Untitled")
	s.Rejected = cmp.Or(rejectionIn(prompt), s.Rejected)
	for _, match := range commentLine.FindAllStringSubmatch(prompt, -1) {
		if id, err := strconv.ParseInt(match[1], 10, 64); err == nil && !slices.Contains(s.Comments, id) {
			s.Comments = append(s.Comments, id)
		}
	}
}

// save replaces the file in one move, since a run may be killed at any moment.
func (s *session) save() error {
	if s.path == "" {
		return nil
	}
	data, err := json.Marshal(s)
	if err == nil {
		err = writeFile(s.path+".new", string(data))
	}
	if err == nil {
		err = os.Rename(s.path+".new", s.path)
	}
	if err != nil {
		return fmt.Errorf("keep the session: %w", err)
	}
	return nil
}
