package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"
)

// reply is a status and its JSON, if it has any.
type reply struct {
	status int
	body   []byte
}

func encode[T any](value T) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the simulator's own types all have a JSON form
	}
	return data
}

func ok[T any](body T) reply      { return reply{http.StatusOK, encode(body)} }
func created[T any](body T) reply { return reply{http.StatusCreated, encode(body)} }
func notFound() reply             { return refuse(http.StatusNotFound, "Not Found") }
func badJSON() reply              { return refuse(http.StatusBadRequest, "Problems parsing JSON") }

type errorJSON struct {
	Message string          `json:"message"`
	Docs    string          `json:"documentation_url"`
	Status  string          `json:"status"`
	URL     string          `json:"url,omitempty"`    // of a redirect
	Errors  json.RawMessage `json:"errors,omitempty"` // a list of problems, or of strings
}

func (e errorJSON) reply(status int) reply {
	e.Docs, e.Status = docsURL, strconv.Itoa(status)
	return reply{status, encode(e)}
}

func refuse(status int, message string) reply { return errorJSON{Message: message}.reply(status) }

// problem is one entry in the errors of a 422.
type problem struct {
	Resource string `json:"resource"`
	Field    string `json:"field,omitempty"`
	Code     string `json:"code"`
	Message  string `json:"message,omitempty"`
}

func invalid(p *problem) reply {
	return errorJSON{Message: "Validation Failed", Errors: encode([]*problem{p})}.reply(http.StatusUnprocessableEntity)
}

// unprocessable is the 422 of reviews, whose errors are plain strings.
func unprocessable(reason string) reply {
	return errorJSON{Message: "Unprocessable Entity", Errors: encode([]string{reason})}.reply(http.StatusUnprocessableEntity)
}

const (
	maxBody  = 65536
	maxTitle = 256
)

// checkText returns what is wrong with a field's length, or nil.
func checkText(resource, field, value string, least, most int) *problem {
	switch {
	case len(strings.TrimSpace(value)) < least:
		return &problem{Resource: resource, Field: field, Code: "missing_field"}
	case utf8.RuneCountInString(value) > most:
		message := fmt.Sprintf("%s is too long (maximum is %d characters)", field, most)
		return &problem{Resource: resource, Field: field, Code: "custom", Message: message}
	}
	return nil
}
