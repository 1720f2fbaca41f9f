package github

import (
	_ "embed"
	"html/template"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

//go:embed web.html
var webTemplate string

// webPage is an issue or a pull request, for a person who follows a link in the demo.
type webPage struct {
	Repo   string
	Number int
	IssueState
	Comments []Comment

	Pull    *PullState
	Checks  []Check
	Reviews []Review
	Threads []Thread
	Diff    []string
}

// webRoute returns what serves a request from a browser, or nil.
func (s *Server) webRoute(r *http.Request) func(*call) {
	switch path := r.URL.Path; {
	case path == "/login/oauth/authorize":
		return s.serveAuthorize
	case path == "/login/oauth/access_token" && r.Method == http.MethodPost:
		return s.serveAccessToken
	case strings.Contains(path, "/issues/") || strings.Contains(path, "/pull/"):
		return s.servePage
	}
	return nil
}

var pagePath = regexp.MustCompile(`^/([^/]+/[^/]+)/(?:issues|pull)/(\d{1,9})$`)

// publicIssue returns the issue or pull request at a path, unless its repository is private.
func (s *Server) publicIssue(path string) *Issue {
	defer s.lock()()
	match := pagePath.FindStringSubmatch(path)
	if match == nil {
		return nil
	}
	number, _ := strconv.Atoi(match[2])
	if repo := s.repo(match[1]); repo != nil && !repo.opts.Private && repo.issue(number).exists() {
		return repo.issue(number)
	}
	return nil
}

func (s *Server) servePage(c *call) {
	issue := s.publicIssue(c.http.URL.Path)
	if issue == nil {
		http.NotFound(c.out, c.http)
		return
	}
	page := webPage{Repo: issue.repo.FullName(), Number: issue.Number, IssueState: issue.State(), Comments: issue.Comments()}
	if pull := issue.pull; pull != nil {
		state := pull.State()
		page.Pull, page.Checks, page.Reviews, page.Threads = &state, pull.repo.Checks(state.HeadSHA), pull.Reviews(), pull.Threads()
		page.Diff = strings.Split(pull.patch(), "\n")
	}
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM))
	pages := template.Must(template.New("").Funcs(template.FuncMap{"markdown": func(text string) (template.HTML, error) {
		var html strings.Builder
		err := converter.Convert([]byte(text), &html) // it leaves out raw HTML and dangerous links
		return template.HTML(html.String()), err
	}}).Parse(webTemplate))
	c.out.header.Set("Content-Type", "text/html; charset=utf-8")
	c.out.header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	if err := pages.Execute(c.out, page); err != nil {
		s.failf("render %s: %w", c.Path, err)
	}
}

func (p *Pull) patch() string {
	defer p.s.lock()()
	patch, _ := p.repo.tryGit("", "diff", p.baseSHA+"..."+p.headSHA) // unrelated histories have none
	return patch
}
