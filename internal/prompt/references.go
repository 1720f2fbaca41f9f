package prompt

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/prompt/markup"
)

// attachmentAddress matches the forms that Clean leaves images in, and a link to an upload.
var attachmentAddress = regexp.MustCompile(`!\[\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|<img src="(https?://[^"]+)"|` +
	`(https?://[^\s/<>()"]+/(?:user-attachments/assets/[\w-]+|(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[\w.%+-]*\w))`)

// AttachmentURLs lists the web addresses of the images and uploads that a reader
// of the Markdown sees, in order and each once. It does not judge their hosts.
func AttachmentURLs(markdown Text) (urls []string) {
	for _, match := range attachmentAddress.FindAllStringSubmatch(visibleProse(markdown), -1) {
		// Only whole entities: a browser leaves the &copy of ?a=1&copy=2 alone.
		if url := entity.ReplaceAllStringFunc(match[1]+match[2]+match[3], html.UnescapeString); !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

var reference = regexp.MustCompile(`(?:^|[^\w&/])([\w.-]+/[\w.-]+)?#(\d{1,9})\b|https?://([^\s/]+)/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d{1,9})\b`)

// Reference names an issue or a pull request. What the text left out is empty.
type Reference struct{ Host, Repo, Number string }

// References lists the issues and pull requests that GitHub links in the Markdown, in order.
func References(markdown Text) []Reference { return referencesIn(visibleProse(markdown)) }

func referencesIn(prose string) (found []Reference) {
	for _, match := range reference.FindAllStringSubmatch(prose, -1) {
		found = append(found, Reference{Host: match[3], Repo: match[1] + match[4], Number: match[2] + match[5]})
	}
	return found
}

// visibleProse is what a reader sees, with blanks in place of code.
func visibleProse(markdown Text) string {
	cleaned := Clean(string(markdown))
	prose := []byte(cleaned)
	for _, span := range markup.Parse(cleaned).Spans {
		if span.Kind == markup.Code {
			copy(prose[span.Start:], strings.Repeat(" ", span.End-span.Start))
		}
	}
	return string(prose)
}
