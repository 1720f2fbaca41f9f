package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// ActorHeader carries the name that a caller gives for the records. The token alone authorises.
const ActorHeader = "Factory-Actor"

// CLIAgent starts the User-Agent of factory's own commands.
const CLIAgent = "factory-cli"

// request reads parameters. The first one that is wrong is kept in err.
type request struct {
	*http.Request
	err error
}

func (r *request) wrong(field, remedy string) { r.err = cmp.Or(r.err, invalid(field, remedy)) }

func (r *request) whole(field, text string, most int64) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 1 || n > most {
		r.wrong(field, fmt.Sprintf("%q is not a whole number from 1 to %d", work.Shorten(text, 40), most))
	}
	return n
}

// maxID is the largest id that JSON carries exactly.
const maxID = 1<<53 - 1

func (r *request) id() int64 { return r.whole("id", r.PathValue("id"), maxID) }

// optional reads a number from the query, or 0.
func (r *request) optional(field string, most int64) int64 {
	if text := r.URL.Query().Get(field); text != "" {
		return r.whole(field, text, most)
	}
	return 0
}

func (r *request) number() int { return int(r.optional("number", math.MaxInt32)) }

func (r *request) days() int {
	return cmp.Or(int(r.optional("days", view.MaxCostDays)), view.DefaultCostDays)
}

func (r *request) page() view.Page {
	return view.Page{Cursor: r.optional("cursor", maxID), Limit: int(r.optional("limit", view.MaxLimit))}
}

func (r *request) repo() string {
	text := r.URL.Query().Get("repo")
	if text == "" {
		return ""
	}
	repo, err := config.ParseRepo(text)
	if err != nil {
		r.wrong("repo", err.Error())
	}
	return repo
}

func oneOf[T ~string](r *request, field string, allowed ...T) T {
	value := T(r.URL.Query().Get(field))
	if value != "" && !slices.Contains(allowed, value) {
		r.wrong(field, fmt.Sprintf("%q is none of %s", work.Shorten(string(value), 40), allowed))
	}
	return value
}

func (r *request) actor() string {
	return cmp.Or(work.Shorten(work.Line(work.Printable(r.Header.Get(ActorHeader))), 80), "an operator")
}

func (r *request) via() string {
	if strings.HasPrefix(r.UserAgent(), CLIAgent) {
		return "cli"
	}
	return "api"
}

// decode reads one JSON object. An empty body counts as an empty object.
func decode[T any](body io.Reader) (in T, err error) {
	content, err := io.ReadAll(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return in, &problem{http.StatusRequestEntityTooLarge, "too_large", fmt.Sprintf("body: it is over the limit of %d bytes", maxBodyBytes)}
	}
	if err != nil {
		return in, invalid("body", "it did not arrive whole: "+err.Error())
	}
	text := strings.TrimSpace(string(content))
	if text == "" {
		return in, nil
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&in)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mistyped.Field != "" {
		// The path may start with the Go name of an embedded struct.
		field := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
		return in, invalid(field, fmt.Sprintf("it has to be %s, not a JSON %s", jsonName(mistyped.Type), mistyped.Value))
	}
	if err != nil {
		why := work.Shorten(strings.TrimPrefix(err.Error(), "json: "), 200)
		return in, invalid("body", "it is not the JSON object that this route takes: "+why)
	}
	if decoder.InputOffset() < int64(len(text)) {
		return in, invalid("body", "something follows the JSON object")
	}
	return in, nil
}

// jsonName is what JSON calls a value of a type that the bodies of requests use.
func jsonName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		return "an object"
	case reflect.Slice:
		return "an array"
	case reflect.Bool:
		return "true or false"
	default:
		return "a " + t.Kind().String()
	}
}
