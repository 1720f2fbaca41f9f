package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

var errSilent = errors.New("it sent nothing")

// exchange is one request on its way upstream, and its reply on the way back.
type exchange struct {
	*Pass
	w      http.ResponseWriter
	agent  context.Context // ends when the agent hangs up
	ctx    context.Context
	cancel context.CancelCauseFunc
	quiet  *time.Timer
	meter  *meter // nil unless the call is paid for
}

func (p *Pass) relay(w http.ResponseWriter, r *http.Request, call Call, body []byte, m *meter) {
	x := &exchange{Pass: p, w: w, agent: r.Context(), meter: m}
	x.ctx, x.cancel = context.WithCancelCause(p.open)
	defer x.cancel(nil)
	x.quiet = time.AfterFunc(p.terms.Silence, func() { x.cancel(fmt.Errorf("%w for %s", errSilent, p.terms.Silence)) })
	defer x.quiet.Stop()
	if m == nil {
		x.endWithAgent()
	}

	response, err := x.send(r, call, body)
	if err != nil {
		x.giveUp(err)
		return
	}
	defer response.Body.Close()
	if m != nil && p.terms.OnHeader != nil {
		p.terms.OnHeader(response.Header)
	}
	switch encoding := response.Header.Get("Content-Encoding"); {
	case encoding != "" && encoding != "identity": // the client has undone gzip, and asked for nothing else
		x.giveUp(fmt.Errorf("its reply has the encoding %q, which was not asked for", encoding))
	case response.StatusCode >= http.StatusMultipleChoices:
		x.passFailure(response)
	default:
		x.setFailure(nil)
		x.stream(response)
	}
}

// endWithAgent ends the exchange once the agent has hung up. A paid one goes on until the
// upstream has said what it costs, or else hanging up would be a way to spend unseen.
func (x *exchange) endWithAgent() { context.AfterFunc(x.agent, func() { x.cancel(nil) }) }

func (x *exchange) send(r *http.Request, call Call, body []byte) (*http.Response, error) {
	request, err := http.NewRequest(r.Method, call.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("its address is not a URL")
	}
	passed := slices.Concat([]string{"content-type", "user-agent"}, x.upstream.Headers)
	for name, values := range r.Header {
		lower := strings.ToLower(name)
		if lower == "accept" || slices.ContainsFunc(passed, func(prefix string) bool { return strings.HasPrefix(lower, prefix) }) {
			request.Header[name] = values
		}
	}
	return x.gateway.Send(x.ctx, x.upstream, request, body)
}

// giveUp answers for an upstream that has not.
func (x *exchange) giveUp(err error) {
	if cause := context.Cause(x.ctx); errors.Is(cause, errSilent) {
		err = cause
	} else if cause != nil {
		return // nobody is listening
	}
	failure, status := failureOf(err)
	failure.Message = x.gateway.Masker.Mask(failure.Message)
	x.setFailure(&failure)
	writeError(x.w, status, failure.Type, failure.Message)
}

// passFailure changes nothing but a known secret, which some services quote when they refuse it.
func (x *exchange) passFailure(response *http.Response) {
	const most = 1 << 20
	body, _ := io.ReadAll(io.LimitReader(response.Body, most)) // the status says enough
	text := x.gateway.Masker.Mask(string(body))
	x.setFailure(new(ReadFailure(response, text)))
	x.writeHeader(response)
	_, _ = io.WriteString(x.w, text)
}

func (x *exchange) writeHeader(response *http.Response) {
	// Without a length, a reply ends for the agent only after it has been counted.
	withheld := []string{"Connection", "Keep-Alive", "Trailer", "Upgrade", "Content-Length", "Set-Cookie"}
	for name, values := range response.Header {
		if !slices.Contains(withheld, name) {
			for _, value := range values {
				x.w.Header().Add(name, x.gateway.Masker.Mask(value))
			}
		}
	}
	x.w.WriteHeader(response.StatusCode)
}

// stream counts each piece of the reply, and then passes it on at once.
func (x *exchange) stream(response *http.Response) {
	out := http.NewResponseController(x.w)
	x.writeHeader(response)
	_ = out.Flush() // here and below, an agent that has left is noticed by its context
	if x.meter != nil {
		x.meter.start(response.Header.Get("Content-Type"), x.endWithAgent)
		defer x.meter.finish()
	}
	var reply io.Reader = response.Body
	if x.upstream.Echoes {
		reply = maskLines(reply, x.gateway.Masker)
	}
	for buffer := make([]byte, 32<<10); ; {
		x.quiet.Reset(x.terms.Silence)
		n, err := reply.Read(buffer)
		if x.meter != nil {
			x.meter.take(buffer[:n], err != nil)
			if document := x.meter.reply.Failure; document != "" {
				x.setFailure(new(ReadFailure(response, x.gateway.Masker.Mask(document))))
			}
		}
		_, _ = x.w.Write(buffer[:n])
		_ = out.Flush()
		if errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			x.breakOff(err)
		}
	}
}

// breakOff hangs up on the agent, so that it cannot take half a reply for a whole one.
func (x *exchange) breakOff(err error) {
	if cause := context.Cause(x.ctx); cause == nil || errors.Is(cause, errSilent) {
		x.setFailure(&Failure{Type: "api_error", Message: x.gateway.Masker.Mask("The upstream's reply broke off: " + err.Error())})
	}
	panic(http.ErrAbortHandler)
}
