package events

import (
	"time"

	"github.com/atelier-works/factory/internal/notify"
	"github.com/atelier-works/factory/internal/work"
)

// event is the format that docs/news.md promises. Fields may be added, and none may change.
type event struct {
	Type      notify.Event `json:"type"`
	Timestamp time.Time    `json:"timestamp"`
	Data      data         `json:"data"`
}

type data struct {
	Tone       string `json:"tone"`
	Title      string `json:"title"`
	Text       string `json:"text"`
	Next       string `json:"next"`
	URL        string `json:"url"`
	Needs      string `json:"needs,omitempty"`
	Notice     string `json:"notice,omitempty"`
	ApprovalID int64  `json:"approval_id,omitempty"`
	Item       item   `json:"item,omitzero"`
}

// item holds only what never changes, since an event can be delivered late.
type item struct {
	ID     int64     `json:"id"`
	Kind   work.Kind `json:"kind"`
	Repo   string    `json:"repo"`
	Number int       `json:"number"`
	URL    string    `json:"url"`
}

var tones = map[notify.Tone]string{notify.Plain: "plain", notify.Good: "good", notify.Asks: "asks", notify.Bad: "bad"}

func render(d notify.Delivery) event {
	return event{Type: d.Event, Timestamp: d.At.UTC(), Data: data{
		Tone: tones[d.Tone], Title: work.Shorten(d.Title, 300), Text: work.Shorten(d.Text, 2000), Next: work.Shorten(d.Next, 900), URL: d.URL,
		Needs: d.Ping, Notice: d.Notice, ApprovalID: d.ApprovalID,
		Item: item{ID: d.Item.ID, Kind: d.Item.Kind, Repo: d.Item.Repo.Name, Number: d.Item.Number, URL: d.Item.URL},
	}}
}
