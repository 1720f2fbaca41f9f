package prompt

import (
	"html"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// imageAddress matches the forms that Clean leaves images in, and a bare link
// to an upload.
var imageAddress = regexp.MustCompile(`!\[\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|<img src="(https?://[^"]+)"|` +
	`(https?://[^\s/<>()"]+/user-attachments/assets/[\w-]+)`)

// ImageURLs lists the web addresses of the images that a reader of the Markdown
// sees, in order and each once. It does not judge their hosts.
func ImageURLs(markdown string) []string {
	cleaned := Clean(markdown)
	prose := []byte(cleaned)
	for _, span := range markup.Parse(cleaned).Spans {
		if span.Kind == markup.Code {
			copy(prose[span.Start:], strings.Repeat(" ", span.End-span.Start))
		}
	}
	var urls []string
	seen := map[string]bool{}
	for _, match := range imageAddress.FindAllStringSubmatch(string(prose), -1) {
		// Only whole entities: a browser leaves the &copy of ?a=1&copy=2 alone.
		url := entity.ReplaceAllStringFunc(match[1]+match[2]+match[3], html.UnescapeString)
		if !seen[url] {
			seen[url] = true
			urls = append(urls, url)
		}
	}
	return urls
}
