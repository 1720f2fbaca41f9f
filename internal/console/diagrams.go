package console

import (
	"fmt"
	"html/template"

	"github.com/atelier-works/factory/internal/drawio"
	"github.com/atelier-works/factory/internal/work"
)

type diagram struct {
	Name, Problem string
	SVG           template.HTML
}

func drawDiagrams(sources []work.Diagram) []diagram {
	diagrams := make([]diagram, len(sources))
	for i, source := range sources {
		svg, err := drawio.SVG(source.DrawioXML)
		diagrams[i] = diagram{Name: source.Name, SVG: template.HTML(svg)} // drawio escapes all that it takes from the source
		if err != nil {
			diagrams[i].Problem = work.Sentence(err.Error())
		}
	}
	return diagrams
}

func (c *Console) downloadDiagram(v *visit) error {
	request, err := c.View.Approval(v.Context(), v.id())
	if err != nil {
		return err
	}
	if _, _, err := c.seenItem(v, request.ItemID); err != nil {
		return err
	}
	index := number(v.PathValue("index"))
	if request.Draft == nil || index >= int64(len(request.Draft.Diagrams)) {
		return errNotFound
	}
	file, err := drawio.File(request.Draft.Diagrams[index].DrawioXML)
	if err != nil {
		return errNotFound
	}
	return v.download(fmt.Sprintf("issue-%d-diagram-%d.drawio", request.Number, index+1), file)
}
