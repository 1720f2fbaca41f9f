package console

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

//go:embed templates static
var files embed.FS

// frame is what every template is given.
type frame[Page any] struct {
	Title   string
	Section string // the first part of the path, for the navigation
	Viewer  viewer
	Problem string
	Failed  bool   // else Problem is only a remark
	Unsent  string // what was written into a form that the page no longer has
	Live    liveness
	Page    Page
}

// show answers with a page. It is rendered whole first, so that a fault never leaves half of one.
// Its forms need no code of their own to act once, or to keep what was entered when they are turned down.
func show[Page any](c *Console, v *visit, name, title string, page Page) error {
	f := frame[Page]{Title: title, Viewer: v.viewer, Live: v.live, Page: page}
	f.Section, _, _ = strings.Cut(strings.TrimPrefix(v.URL.Path, "/"), "/")
	if v.problem != nil {
		f.Problem, f.Failed = v.problem.Message, v.status() >= http.StatusBadRequest
	}
	html, err := f.render(c, name)
	if err == nil && f.Failed && len(v.PostForm) > 0 {
		var found bool
		if html, found, err = refill(html, v.URL.Path, v.PostForm); err == nil && !found {
			f.Unsent = typedText(v.PostForm)
			html, err = f.render(c, name)
		}
	}
	if err != nil {
		return err
	}
	v.send("text/html; charset=utf-8", html)
	return nil
}

func (f frame[Page]) render(c *Console, name string) ([]byte, error) {
	var html bytes.Buffer
	err := c.templates().ExecuteTemplate(&html, name+".html", f)
	return withOnceKey(html.Bytes()), err
}

func (c *Console) parseTemplates() *template.Template {
	md := c.markdown()
	return template.Must(template.New("").Funcs(template.FuncMap{
		"markdown": md.blocks, "inline": md.inline, "plain": markup.ShowInvisible, "lang": languageOf,
		"usd": usd, "percent": percent, "duration": duration, "seconds": seconds, "took": took, "relative": relative, "spaced": spaced,
		"capitalise": capitalise, "standingTone": standingTone, "statusTone": statusTone, "entry": readable, "withoutJargon": withoutJargon,
		"shortSHA": shortSHA, "terminal": screenOf, "terminalAtFailure": screenAtFailure,
		"step": stepName, "onPage": onPage, "ci": ciOf, "ordinal": func(index int) int { return index + 1 },
		"local": func(t time.Time) time.Time { return t.In(c.Config().Location()) },
	}).ParseFS(files, "templates/*.html"))
}

func serveStatic(w http.ResponseWriter, r *http.Request) {
	content, err := files.ReadFile("static/" + r.PathValue("name"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("ETag", `"`+shortHash(string(content))+`"`)
	http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(content))
}
