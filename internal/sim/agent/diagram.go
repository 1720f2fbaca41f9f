package agent

import (
	"fmt"
	"html"
	"strings"
)

const (
	diagramXML = `<mxfile><diagram id="flow" name="flow"><mxGraphModel><root>` +
		`<mxCell id="0"/><mxCell id="1" parent="0"/>%s</root></mxGraphModel></diagram></mxfile>`
	boxXML = `<mxCell id="box%d" value="%s" style="rounded=1;whiteSpace=wrap;fillColor=#dae8fc;strokeColor=#6c8ebf;" ` +
		`vertex="1" parent="1"><mxGeometry x="%d" y="20" width="150" height="60" as="geometry"/></mxCell>`
	arrowXML = `<mxCell id="arrow%[2]d" style="endArrow=classic;" edge="1" parent="1" source="box%[1]d" target="box%[2]d">` +
		`<mxGeometry relative="1" as="geometry"/></mxCell>`
)

// diagram draws labelled boxes in a row, joined by arrows, as draw.io XML.
func diagram(labels []string) string {
	var cells strings.Builder
	for i, label := range labels {
		fmt.Fprintf(&cells, boxXML, i, html.EscapeString(label), 20+190*i)
		if i > 0 {
			fmt.Fprintf(&cells, arrowXML, i-1, i)
		}
	}
	return fmt.Sprintf(diagramXML, cells.String())
}
