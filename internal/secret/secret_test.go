package secret_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/atelier-works/factory/internal/secret"
)

// The same cases on every run; -rapid.seed tries others.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestAValueNeverPrints(t *testing.T) {
	value := secret.New(" open-sesame\r\n")
	holder := struct{ Shown, hidden secret.Value }{value, value}
	var out bytes.Buffer
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%d"} {
		fmt.Fprintf(&out, verb+verb, value, holder)
	}
	slog.New(slog.NewTextHandler(&out, nil)).Info("text", "value", value, "holder", holder)
	if err := json.NewEncoder(&out).Encode(holder); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(out.String(), "sesame") || !strings.Contains(out.String(), secret.Mask) {
		t.Error(out.String())
	}
	if value.Reveal() != "open-sesame" || value.IsZero() || !secret.New(" \n").IsZero() {
		t.Errorf("Reveal = %q, IsZero = %t", value.Reveal(), value.IsZero())
	}
}

// leak returns an encoding of a text around value that a Masker lets through.
func leak(before, value, after string) string {
	var masker secret.Masker
	masker.Add(secret.New(value))
	text := before + value + after
	quoted, _ := json.Marshal(text)
	for _, encoded := range []string{
		text, url.QueryEscape(text), url.PathEscape(text), url.UserPassword("a", text).String(), string(quoted),
		base64.StdEncoding.EncodeToString([]byte(text)), base64.URLEncoding.EncodeToString([]byte(text)),
	} {
		masked := masker.Mask(encoded)
		if !masker.Contains(encoded) || !strings.Contains(masked, secret.Mask) || masker.Contains(masked) {
			return encoded
		}
	}
	return ""
}

func TestMaskerKnowsEveryEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[!-@][ -~\n]{6,40}[!-~]`).Draw(t, "value")
		if found := leak(rapid.String().Draw(t, "before"), value, rapid.String().Draw(t, "after")); found != "" {
			t.Fatalf("%q is not masked", found)
		}
	})
}

func FuzzMasker(f *testing.F) {
	f.Add("user:", "@host")
	f.Fuzz(func(t *testing.T, before, after string) {
		if found := leak(before, "p@ss/w+rd &\"more\"", after); found != "" {
			t.Errorf("%q is not masked", found)
		}
	})
}

func TestMaskerLeavesNoRest(t *testing.T) {
	var masker secret.Masker
	masker.Add(secret.New("aaaa-bbbb"), secret.New("bbbb-cccc-dd"), secret.New("short"), secret.Value{})
	if got, want := masker.Mask("1 aaaa-bbbb-cccc-dd 2 aaaa-bbbb short"), "1 [secret] 2 [secret] short"; got != want {
		t.Errorf("Mask = %q, want %q", got, want)
	}
}
