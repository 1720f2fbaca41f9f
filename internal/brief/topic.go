package brief

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/prompt"
	"github.com/atelier-works/factory/internal/work"
)

const (
	readLinks  = 5
	namedLinks = 20
)

// topic is an item's issue or pull request: as it is today, unless an outsider has edited it since the label.
func (r *Reader) topic(ctx context.Context, it work.Item) (prompt.Topic, error) {
	live, err := r.repo.Issue(ctx, it.Number)
	labelled := github.Issue{Number: it.Number, Title: it.Snapshot.Title, Body: it.Snapshot.Body, Author: github.User{Login: it.Snapshot.Author}}
	if vanished(err) {
		return topicOf(labelled, prompt.Reporter), nil
	} else if err != nil {
		return prompt.Topic{}, err
	}
	role, err := r.authorRole(ctx, live)
	today := work.Snapshot{Title: live.Title, Body: live.Body}
	// Only its author and people with write access can edit it.
	if err != nil || today.Text() == it.Snapshot.Text() || it.Snapshot.Title == "" || live.Pull && role != prompt.Reporter {
		return topicOf(live, role), err
	}
	_, withheld, err := r.checker.OutsidersEdit(ctx, live, it.TriggeredAt)
	if withheld {
		live.Title, live.Body = labelled.Title, labelled.Body
	}
	topic := topicOf(live, role)
	topic.Revised, topic.Withheld = !withheld, withheld
	return topic, err
}

// Body is the text of an item's issue as its brief has it.
func (r *Reader) Body(ctx context.Context, it work.Item) (string, error) {
	topic, err := r.topic(ctx, it)
	return string(topic.Body), err
}

func topicOf(issue github.Issue, role prompt.Role) prompt.Topic {
	return prompt.Topic{
		Number: issue.Number, Title: prompt.Text(issue.Title), Body: prompt.Text(issue.Body),
		Author: prompt.Text(issue.Author.Login), Role: role, Labels: prompt.Text(cmp.Or(strings.Join(issue.Labels, ", "), "none")),
	}
}

// authorRole is the role of whoever opened an issue or a pull request.
func (r *Reader) authorRole(ctx context.Context, issue github.Issue) (prompt.Role, error) {
	// With a personal token, the same account is also a person's.
	if self, err := r.repo.Self(ctx); err != nil || self.ID == issue.Author.ID && self.Bot || post.Ours(self, issue.Author, issue.Body) {
		return prompt.Factory, err
	}
	role, err := r.role(ctx, issue.Author)
	return cmp.Or(role, prompt.Reporter), err
}

// role is empty for an outsider.
func (r *Reader) role(ctx context.Context, user github.User) (prompt.Role, error) {
	switch authorised, err := r.checker.Authorised(ctx, user); {
	case !authorised:
		return "", err
	case user.Bot:
		return prompt.Reviewer, nil
	}
	return prompt.Maintainer, nil
}

// links reads the issues and pull requests that the brief refers to, apart from its own.
func (r *Reader) links(ctx context.Context, b prompt.Brief, labelled time.Time, own []int) (links []prompt.Link, err error) {
	var names []string
	for _, number := range own {
		names = append(names, "#"+strconv.Itoa(number))
	}
	read := 0
	for _, text := range texts(b) {
		for _, ref := range prompt.References(text) {
			if strings.EqualFold(ref.Repo, string(b.Repo)) && (ref.Host == "" || r.repo.IsHost(ref.Host)) {
				ref.Repo = ""
			}
			name := ref.Repo + "#" + ref.Number
			if slices.Contains(names, name) || len(links) == namedLinks {
				continue
			}
			names = append(names, name)
			link := prompt.Link{Name: prompt.Text(name)}
			// factory's credential may see a repository that the issue's readers may not.
			if number, _ := strconv.Atoi(ref.Number); ref.Repo == "" && number > 0 && read < readLinks {
				read++
				if link.Topic, link.Open, err = r.linked(ctx, number, labelled); err != nil {
					return nil, err
				}
			}
			links = append(links, link)
		}
	}
	return links, nil
}

// linked reads an issue or a pull request that the brief refers to. The topic is zero if that
// is missing, or if an outsider has written or edited it since the label was added.
func (r *Reader) linked(ctx context.Context, number int, labelled time.Time) (_ prompt.Topic, open bool, err error) {
	issue, err := r.repo.Issue(ctx, number)
	if vanished(err) {
		return prompt.Topic{}, false, nil
	} else if err != nil {
		return prompt.Topic{}, false, err
	}
	role, err := r.authorRole(ctx, issue)
	withheld := role == prompt.Reporter
	if err == nil && withheld && issue.CreatedAt.Before(labelled) {
		_, withheld, err = r.checker.OutsidersEdit(ctx, issue, labelled)
	}
	if err != nil || withheld {
		return prompt.Topic{}, false, err
	}
	issue.Body = work.Shorten(issue.Body, 16000)
	return topicOf(issue, role), issue.Open, nil
}
