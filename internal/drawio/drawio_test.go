package drawio_test

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"io"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/drawio"
)

//go:embed testdata/checkout.drawio
var checkout string

func model(cells string) string { return "<mxGraphModel><root>" + cells + "</root></mxGraphModel>" }

func compressed(source string) string {
	var packed bytes.Buffer
	writer, _ := flate.NewWriter(&packed, flate.BestSpeed)
	_, _ = writer.Write([]byte(url.PathEscape(source)))
	_ = writer.Close()
	return "<mxfile><diagram>" + base64.StdEncoding.EncodeToString(packed.Bytes()) + "</diagram></mxfile>"
}

func draw(t *testing.T, source string) string {
	t.Helper()
	svg, err := drawio.SVG(source)
	if err != nil {
		t.Fatal(err)
	}
	return svg
}

func TestShapesAndLabelsKeepTheirLooks(t *testing.T) {
	svg := draw(t, checkout)
	for what, want := range map[string]string{
		"a rounded box":        `width="140.0" height="60.0" rx=`,
		"an ellipse":           `ry="30.0" fill="none" stroke="currentColor"`,
		"a dashed edge":        `fill="none" stroke="currentColor" stroke-width="1.0" stroke-dasharray`,
		"HTML reduced to text": `>Checkout</tspan>`,
		"wrapped Japanese":     `>注文の確認メールを</tspan>`,
		"escaped text":         `>A &amp; B &lt; C</tspan>`,
		"light text on dark":   `fill="#ffffff"><tspan`,
		"an attached label":    `>receipt</tspan>`,
	} {
		if !strings.Contains(svg, want) {
			t.Errorf("%s: no %s in\n%s", what, want, svg)
		}
	}
}

func TestEveryWrappingDrawsTheSame(t *testing.T) {
	file, err := drawio.File("<?xml version=\"1.0\"?>\n" + checkout)
	if err != nil || !strings.HasPrefix(string(file), xml.Header+"<mxfile") {
		t.Fatalf("File = %.80s, %v", file, err)
	}
	for _, source := range []string{string(file), compressed(checkout), "\uFEFF" + checkout} {
		if draw(t, source) != draw(t, checkout) {
			t.Errorf("%.60s… is drawn differently", source)
		}
	}
}

func TestCheckNamesTheFault(t *testing.T) {
	for want, source := range map[string]string{
		"not XML":         "graph TD; a-->b",
		"not well formed": "<mxfile><diagram>",
		"starts with":     "<svg/>",
		"is empty":        model(`<mxCell id="0"/>`),
		"DOCTYPE":         `<!DOCTYPE a [<!ENTITY b "c">]>` + checkout,
		"second top":      checkout + checkout,
		"over 512 KiB":    compressed(model(strings.Repeat("a", 1<<20))),
		"damaged":         "<mxfile><diagram>AAAA</diagram></mxfile>",
		"over 2000 cells": model(strings.Repeat(`<mxCell vertex="1"/>`, 2001)),
		"inside itself":   model(`<mxCell id="a" parent="b" vertex="1"/><mxCell id="b" parent="a"/>`),
		"two cells":       model(`<mxCell id="a" vertex="1"/><mxCell id="a"/>`),
		"is no cell":      model(`<mxCell id="a" edge="1" source="b"/>`),
		"out of range":    model(`<mxCell id="a" vertex="1"><mxGeometry x="NaN"/></mxCell>`),
		"bad value":       model(`<mxCell id="a" vertex="1"><mxGeometry x="left"/></mxCell>`),
	} {
		if _, err := drawio.File(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("File: %v, want %q", err, want)
		}
	}
}

var (
	inertElement   = regexp.MustCompile(`^(svg|g|rect|ellipse|polygon|polyline|path|text|tspan)$`)
	inertAttribute = regexp.MustCompile(`^xmlns=|^transform=(translate|rotate)\([-\d. ]+\)$|` +
		`^(viewBox|[cr]?[xy]|width|height|d|points|fill[a-z-]*|stroke[a-z-]*|font-[a-z]+|text-anchor)=[\w#., -]+$`)
)

func FuzzSVGIsInert(f *testing.F) {
	f.Add(checkout)
	f.Add(model(`<mxCell id="a" vertex="1" value="&lt;/tspan&gt;&lt;script&gt;x&lt;/script&gt;" ` +
		`style="fillColor=url(https://example.com/a);strokeColor=#fff&quot; onload=&quot;x;fontSize=NaN"/>` +
		`<mxCell edge="1" source="a" target="a" value="&amp;lt;a&amp;gt;&lt;img src=x&gt;" style="html=1;fontSize=0"/>`))
	f.Fuzz(func(t *testing.T, source string) {
		svg, err := drawio.SVG(source)
		if err != nil {
			return
		}
		for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			element, ok := token.(xml.StartElement)
			if ok && !inertElement.MatchString(element.Name.Local) {
				t.Errorf("element %s", element.Name.Local)
			}
			for _, a := range element.Attr {
				if pair := a.Name.Local + "=" + a.Value; !inertAttribute.MatchString(pair) || strings.Contains(pair, "NaN") {
					t.Errorf("attribute %s", pair)
				}
			}
		}
	})
}
