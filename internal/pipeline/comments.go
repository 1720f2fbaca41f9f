package pipeline

import (
	"slices"

	"github.com/atelier-works/factory/internal/prompt"
)

type comment struct {
	Author string `json:"author"`
	Body   string `json:"body"`
}

func spoken(comments []comment) (told []prompt.Comment) {
	for _, c := range comments {
		told = append(told, prompt.Comment{Author: prompt.Text(c.Author), Body: prompt.Text(c.Body)})
	}
	return told
}

// newest keeps the newest comments that fit in room bytes, and counts the others.
func newest(comments []comment, room int) (kept []comment, omitted int) {
	const eachBytes = 10000 // where a prompt cuts one off
	for i, c := range slices.Backward(comments) {
		if room -= min(len(c.Body), eachBytes); room < 0 {
			return comments[i+1:], i + 1
		}
	}
	return comments, 0
}
