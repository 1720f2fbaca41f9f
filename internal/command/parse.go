package command

import (
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/approval"
	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/work"
)

var syntax = regexp.MustCompile(`(?is)^/factory[\s\x{3000}]+(approve|reject)(?:[\s\x{3000}:.,!]+(.*))?$`)

// parse reads a comment that starts with a command. One that is quoted or mentioned is none.
func parse(body string) (approval.Decision, bool) {
	match := syntax.FindStringSubmatch(strings.TrimSpace(body))
	if match == nil {
		return approval.Decision{}, false
	}
	if strings.EqualFold(match[1], "approve") {
		return approval.Decision{Status: work.RequestApproved, Note: match[2]}, true
	}
	return approval.Decision{Status: work.RequestRejected, Note: match[2]}, true
}

// check refuses edited comments, since anyone with write access can edit anyone's.
func check(decision approval.Decision, draft, comment github.Comment) error {
	switch {
	case comment.UpdatedAt.After(comment.CreatedAt):
		return work.Refuse("edited", "the comment was edited; write the command in a new one")
	case decision.Status == work.RequestApproved && draft.UpdatedAt.After(draft.CreatedAt):
		return work.Refuse("edited", "the draft's comment was edited, so it does not show what would be built; reject it with the change as the reason")
	case decision.Status == work.RequestRejected && decision.Note == "":
		return work.Refuse("no_reason", "a rejection needs a reason; write it after `/factory reject`")
	}
	return nil
}
