package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/work"
)

// probe is a request that needs the credential and costs nothing.
type probe struct {
	method string
	url    *url.URL // nil if there is no such request
	reach  string   // the variables that say where it goes
	// mistake is what can be seen to be wrong without asking.
	mistake error
}

// UnverifiedError says that a provider's answer neither accepts nor refuses the credential.
type UnverifiedError struct{ Status int }

func (e *UnverifiedError) Error() string {
	return fmt.Sprintf("the API answered %d %s", e.Status, http.StatusText(e.Status))
}

// Check asks the provider whether it takes the credential, without spending anything.
// A subscription's token is only looked at.
func (p *Provider) Check(ctx context.Context) error {
	if p.probe.mistake != nil || p.probe.url == nil {
		return p.probe.mistake
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	failure, err := p.ask(ctx)
	_, noCredential := errors.AsType[*gateway.CredentialError](err)
	switch {
	case noCredential:
		return work.WithRemedy(err, p.Remedy)
	case err != nil:
		cause, remedy := work.CauseAndRemedy(err)
		return mistake("reach the model's API: "+p.gateway.Masker.Mask(cause), cmp.Or(remedy, "check the network, and "+p.probe.reach))
	case failure.Status == http.StatusUnauthorized || failure.Status == http.StatusForbidden:
		return mistake(strings.TrimSuffix(p.Credential+" is refused: "+failure.Message, ": "), p.Remedy)
	case failure.Status == http.StatusOK,
		// A call of a model with nothing in it is found wanting only once the caller has been let in.
		failure.Status == http.StatusBadRequest && p.probe.method == http.MethodPost:
		return nil
	}
	remedy := "try again later"
	if failure.Status == http.StatusNotFound {
		remedy = "check " + p.probe.reach + "; if that is right, the gateway does not offer " + p.gateway.Masker.Mask(p.probe.url.EscapedPath())
	}
	return work.WithRemedy(&UnverifiedError{failure.Status}, remedy)
}

func (p *Provider) ask(ctx context.Context) (gateway.Failure, error) {
	var body string
	if p.probe.method == http.MethodPost {
		body = "{}"
	}
	request, err := http.NewRequest(p.probe.method, p.probe.url.String(), strings.NewReader(body))
	if err != nil {
		return gateway.Failure{}, errors.New("its address is not a URL")
	}
	request.Header = http.Header{"Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := p.gateway.Send(ctx, p.upstream, request, []byte(body))
	if err != nil {
		return gateway.Failure{}, err
	}
	defer response.Body.Close()
	said, _ := io.ReadAll(io.LimitReader(response.Body, 8<<10)) // the status says enough
	return gateway.ReadFailure(response, p.gateway.Masker.Mask(string(said))), nil
}
