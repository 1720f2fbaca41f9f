package agent

import (
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/sim/model"
)

// SteeringFile is where the stand-in writes the first line of each message, since it understands none.
const SteeringFile = "notes/steering.md"

var steeringMessage = regexp.MustCompile(`sent a message to whoever does the work:\s+<<<DATA-\w+\nBy: .*\n\n(.+)`)

// userLine is a line of stream-json input: the prompt, or a message.
type userLine struct {
	UUID    string `json:"uuid"`
	Message struct {
		Content string `json:"content"`
	} `json:"message"`
}

// listen returns the lines of the input, until it ends.
func listen(input io.Reader) <-chan userLine {
	lines := make(chan userLine)
	go func() {
		defer close(lines)
		for decoder := json.NewDecoder(input); ; {
			var line userLine
			if decoder.Decode(&line) != nil {
				return
			}
			lines <- line
		}
	}()
	return lines
}

// hearMessages adds the steering messages in a text, and returns all so far.
func (s *session) hearMessages(text string) []string {
	for _, match := range steeringMessage.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(s.Messages, match[1]) {
			s.Messages = append(s.Messages, match[1])
		}
	}
	return s.Messages
}

// heed returns the turns in which the stand-in acts on messages.
func heed(stage model.Stage, messages []string) []turn {
	switch {
	case len(messages) == 0:
		return nil
	case stage != model.Implement && stage != model.Fix:
		return []turn{list().saying("I have read the maintainer's message, but can only follow my script.")}
	}
	note := edit{Path: SteeringFile, After: "- " + strings.Join(messages, "\n- ") + "\n"}
	return []turn{note.turn().saying("I can only follow my script, so I record the maintainer's message in `" + SteeringFile + "`.")}
}
