// Package drawio checks draw.io diagrams and draws them as SVG. The XML is
// untrusted: its size is bounded, and nothing of it reaches the SVG but escaped
// text, numbers and validated colours.
package drawio

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
)

const (
	maxBytes = 512 << 10 // of the XML, and of all its pages once inflated
	maxCells = 2000
)

var errTooLarge = fmt.Errorf("the diagram is over %d KiB: draw a smaller one", maxBytes>>10)

type file struct {
	XMLName xml.Name `xml:"mxfile"`
	Pages   []page   `xml:"diagram"`
}

type page struct {
	Model      *model `xml:"mxGraphModel"`
	Compressed string `xml:",chardata"`
}

// File returns source, an mxfile or an mxGraphModel, as a complete .drawio file.
func File(source string) ([]byte, error) {
	if _, err := read(source); err != nil {
		return nil, err
	}
	name, element, _ := rootElement(source) // read has checked it
	if name == "mxGraphModel" {
		element = `<mxfile host="factory"><diagram id="page-1" name="Page 1">` + element + `</diagram></mxfile>`
	}
	return []byte(xml.Header + element + "\n"), nil
}

// read returns the pages that have something to draw, or why source cannot be drawn.
func read(source string) ([]*diagram, error) {
	if len(source) > maxBytes {
		return nil, errTooLarge
	}
	pages, err := readPages(source)
	if err != nil {
		return nil, err
	}
	var diagrams []*diagram
	room, cells := maxBytes, 0
	for _, p := range pages {
		if p.Model == nil && strings.TrimSpace(p.Compressed) == "" {
			continue
		}
		if p.Model == nil {
			if p.Model, err = inflate(p.Compressed, &room); err != nil {
				return nil, err
			}
		}
		cells += len(p.Model.Root.Cells)
		if cells > maxCells {
			return nil, fmt.Errorf("the diagram has over %d cells: draw a smaller one", maxCells)
		}
		d, err := newDiagram(p.Model)
		if err != nil {
			return nil, err
		}
		if len(d.drawn) > 0 {
			diagrams = append(diagrams, d)
		}
	}
	if len(diagrams) == 0 {
		return nil, errors.New(`the diagram is empty: add cells with vertex="1" and an mxGeometry`)
	}
	return diagrams, nil
}

func readPages(source string) ([]page, error) {
	name, element, err := rootElement(source)
	if err != nil {
		return nil, err
	}
	whole := file{}
	switch name {
	case "mxfile":
		err = newDecoder(element).Decode(&whole)
	case "mxGraphModel":
		whole.Pages = []page{{Model: &model{}}}
		err = newDecoder(element).Decode(whole.Pages[0].Model)
	default:
		return nil, fmt.Errorf("the diagram starts with <%.40s>: write an <mxfile> or an <mxGraphModel>", name)
	}
	if err != nil {
		return nil, fmt.Errorf("the diagram has a bad value (%.100s): write positions and sizes as plain numbers", err.Error())
	}
	return whole.Pages, nil
}

func newDecoder(source string) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(source))
	// The text is a Go string already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	return decoder
}

// rootElement checks that source is well formed, and returns its one top element.
func rootElement(source string) (name, element string, err error) {
	const deepest = 32
	decoder := newDecoder(source)
	var depth, start int64
	for {
		at := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && element != "" {
			return name, element, nil
		}
		if errors.Is(err, io.EOF) {
			return "", "", errors.New("the diagram is not XML: write an <mxfile> or an <mxGraphModel>")
		}
		if err != nil {
			return "", "", fmt.Errorf("the diagram is not well formed (%.150s): close every tag, and escape & and < in values", err.Error())
		}
		switch token := token.(type) {
		case xml.Directive:
			return "", "", errors.New("the diagram has a DOCTYPE or an entity declaration: remove it")
		case xml.StartElement:
			if element != "" || depth == deepest {
				return "", "", errors.New("the diagram has a second top element or is nested too deeply: write one plain <mxfile>")
			}
			depth++
			if depth == 1 {
				start = at
			}
			name = cmp.Or(name, token.Name.Local)
		case xml.EndElement:
			depth--
			if depth == 0 {
				element = source[start:decoder.InputOffset()]
			}
		}
	}
}

// inflate reads a page that is URL-encoded, deflated and in base64, and takes
// its size from room.
func inflate(compressed string, room *int) (*model, error) {
	damaged := errors.New("a compressed page of the diagram is damaged: write its mxGraphModel as plain XML")
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(compressed), ""))
	if err != nil {
		return nil, damaged
	}
	encoded, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), int64(*room)+1))
	if err != nil {
		return nil, damaged
	}
	*room -= len(encoded)
	if *room < 0 {
		return nil, errTooLarge
	}
	source, err := url.PathUnescape(string(encoded))
	if err != nil {
		return nil, damaged
	}
	pages, err := readPages(source)
	if err != nil {
		return nil, err
	}
	if len(pages) != 1 || pages[0].Model == nil {
		return nil, damaged
	}
	return pages[0].Model, nil
}
