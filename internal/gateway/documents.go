package gateway

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"mime"

	"github.com/aws/smithy-go/eventstream"
)

// documentsIn returns what finds the JSON documents in a reply of the given type.
func documentsIn(contentType string) bufio.SplitFunc {
	switch kind, _, _ := mime.ParseMediaType(contentType); kind {
	case "text/event-stream":
		return serverSentEvent
	case "application/vnd.amazon.eventstream":
		return amazonEvent
	}
	return wholeBody
}

func wholeBody(data []byte, last bool) (int, []byte, error) {
	if !last {
		return 0, nil, nil
	}
	return len(data), data, nil
}

func serverSentEvent(data []byte, last bool) (int, []byte, error) {
	size, line, err := bufio.ScanLines(data, last)
	if document, ok := bytes.CutPrefix(line, []byte("data:")); ok {
		return size, document, err
	}
	return size, nil, err
}

// amazonEvent reads a frame, which begins with its own length and holds a document in base64.
func amazonEvent(data []byte, _ bool) (int, []byte, error) {
	if len(data) < 4 || uint64(len(data)) < uint64(binary.BigEndian.Uint32(data)) {
		return 0, nil, nil
	}
	size := int(binary.BigEndian.Uint32(data))
	frame, err := eventstream.NewDecoder().Decode(bytes.NewReader(data[:size]), nil)
	if err != nil {
		return 0, nil, err
	}
	if frame.Headers.Get(":exception-type") != nil {
		return size, fmt.Appendf(nil, `{"type":"error","error":%s}`, frame.Payload), nil
	}
	var chunk struct {
		Document []byte `json:"bytes"`
	}
	_ = json.Unmarshal(frame.Payload, &chunk) // any other frame has nothing to count
	return size, chunk.Document, nil
}
