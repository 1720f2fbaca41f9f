package console

import (
	"cmp"
	"html/template"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/atelier-works/factory/internal/syntax"
)

// origin is where on GitHub a text was written. It is zero for any other text.
type origin struct {
	page   *url.URL          // of the issue
	images map[string]string // the Console's address for each that was fetched
}

// finisher does to sanitised HTML what GitHub does after its own sanitiser.
type finisher struct {
	origin
	colours *syntax.Highlighter
}

// finish goes through a tree, so that a tag left open or closed twice cannot reach the page around it.
func (f finisher) finish(clean string) (template.HTML, error) {
	root := element(atom.Div)
	nodes, err := html.ParseFragment(strings.NewReader(clean), root)
	if err != nil {
		return "", err
	}
	for _, node := range nodes {
		root.AppendChild(node)
	}
	for _, node := range slices.Collect(root.Descendants()) {
		switch {
		case node.Type == html.TextNode && f.page != nil && !inside(node, atom.A, atom.Code, atom.Pre):
			f.linkReferences(node)
		case node.DataAtom == atom.A:
			f.link(node, attribute(node, "href"))
		case node.DataAtom == atom.Img:
			f.image(node)
		case node.DataAtom == atom.Code:
			f.colour(node)
		case node.DataAtom == atom.Blockquote:
			alert(node)
		case node.DataAtom == atom.Input:
			node.Attr = append(slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "type" }),
				html.Attribute{Key: "type", Val: "checkbox"}, html.Attribute{Key: "disabled"}, html.Attribute{Key: "aria-label", Val: "Done"})
		}
	}
	var out strings.Builder
	for node := range root.ChildNodes() {
		if err := html.Render(&out, node); err != nil {
			return "", err
		}
	}
	return template.HTML(out.String()), nil
}

// link points a link at an address, unless that is in the Console or no web address at all.
func (f finisher) link(node *html.Node, address string) {
	node.Attr = nil
	if id, local := strings.CutPrefix(address, "#"); local && footnoteID.MatchString(id) {
		node.Attr = []html.Attribute{{Key: "href", Val: address}}
		return
	}
	target, err := cmp.Or(f.page, &url.URL{}).Parse(address)
	if err == nil && (target.Scheme == "mailto" || target.Host != "" && (target.Scheme == "http" || target.Scheme == "https")) {
		node.Attr = []html.Attribute{{Key: "href", Val: target.String()}, {Key: "rel", Val: "noreferrer"}}
		return
	}
	node.DataAtom, node.Data = atom.Span, "span"
}

// image shows factory's own copy. Any other becomes a link, so that no text makes its reader's browser call another host.
func (f finisher) image(node *html.Node) {
	source, alt := attribute(node, "src"), attribute(node, "alt")
	unescaped, _ := url.PathUnescape(source)
	link := element(atom.A)
	node.Parent.InsertBefore(link, node)
	node.Parent.RemoveChild(node)
	if own := cmp.Or(f.images[source], f.images[unescaped]); own != "" {
		node.Attr = append(slices.DeleteFunc(node.Attr, func(a html.Attribute) bool { return a.Key != "width" }),
			html.Attribute{Key: "src", Val: own}, html.Attribute{Key: "alt", Val: cmp.Or(alt, "image")})
		link.Attr = []html.Attribute{{Key: "href", Val: own}}
		link.AppendChild(node)
	} else {
		f.link(link, source)
		link.AppendChild(textNode("[" + strings.TrimSuffix("image: "+alt, ": ") + "]"))
	}
	if inside(link, atom.A) {
		link.DataAtom, link.Data, link.Attr = atom.Span, "span", nil
	}
}

func (f finisher) colour(code *html.Node) {
	language, source := strings.TrimPrefix(attribute(code, "class"), "language-"), code.FirstChild
	code.Attr = nil
	if language == "" || source == nil || source != code.LastChild || source.Type != html.TextNode {
		return
	}
	for i, spans := range f.colours.Lines(language, source.Data) {
		if i > 0 {
			code.AppendChild(textNode("\n"))
		}
		for _, span := range spans {
			if span.Role == "" {
				code.AppendChild(textNode(span.Text))
			} else {
				code.AppendChild(textElement(atom.Span, "syntax-"+span.Role, span.Text))
			}
		}
	}
	source.Data = ""
}

var alertMark = regexp.MustCompile(`(?i)^\[!(note|tip|important|warning|caution)\]$`)

// alert turns a quote that opens with "[!NOTE]" or the like into a callout.
func alert(quote *html.Node) {
	for node := range quote.Descendants() {
		if node.Type != html.TextNode || strings.TrimSpace(node.Data) == "" {
			continue
		}
		if match := alertMark.FindStringSubmatch(node.Data); match != nil && node.Parent.Parent == quote {
			kind := strings.ToLower(match[1])
			tones := map[string]string{"note": "busy", "tip": "good", "important": "merged", "warning": "asks", "caution": "bad"}
			quote.Attr, node.Data = []html.Attribute{{Key: "class", Val: "alert " + tones[kind]}}, ""
			node.Parent.InsertBefore(textElement(atom.Strong, "alert-title", capitalise(kind)), node)
		}
		return
	}
}

// reference is "#12", "owner/name#12" or "@login".
var reference = regexp.MustCompile(`(?:^|[^\w/@&])((?:(\w[\w.-]*/\w[\w.-]*))?#(\d{1,9})|@([A-Za-z0-9][A-Za-z0-9-]*))\b`)

func (f finisher) linkReferences(node *html.Node) {
	text, done := node.Data, 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		// The page is HOST/OWNER/NAME/issues/NUMBER.
		var address string
		switch {
		case at[8] >= 0:
			address = "../../../" + text[at[8]:at[9]]
		case at[4] >= 0:
			address = "../../../" + text[at[4]:at[5]] + "/issues/" + text[at[6]:at[7]]
		default:
			address = "../issues/" + text[at[6]:at[7]]
		}
		link := element(atom.A)
		f.link(link, address)
		link.AppendChild(textNode(text[at[2]:at[3]]))
		node.Parent.InsertBefore(textNode(text[done:at[2]]), node)
		node.Parent.InsertBefore(link, node)
		done = at[3]
	}
	node.Data = text[done:]
}
