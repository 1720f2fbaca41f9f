package claude

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
)

func TestClassify(t *testing.T) {
	const (
		done     = `{"type":"result","is_error":false,"total_cost_usd":1,"structured_output":{}}`
		aborted  = `{"type":"result","is_error":true,"total_cost_usd":1,"terminal_reason":"aborted_tools"}`
		rejected = "the API's last answer says that the allowance is used up\n"
		billing  = `{"type":"assistant","error":"billing_error"}` + "\n"
	)
	failed := func(fields string) string { return `{"type":"result","is_error":true,` + fields + `}` }
	api := func(fields string) string {
		return failed(`"subtype":"success","terminal_reason":"api_error",` + fields)
	}
	tests := []struct {
		name, stdout  string
		stopped, want harness.Outcome
	}{
		{"reply", done, "", harness.Done},
		{"reply just before the timeout", done, harness.Timeout, harness.Done},
		{"reply after a limit that passed", rejected + done, "", harness.Done},
		{"null reply", `{"type":"result","structured_output":null}`, "", harness.NoOutput},
		{"prose about a limit", `{"type":"result","result":"You've hit your limit"}`, "", harness.NoOutput},
		{"reply beside an error", failed(`"terminal_reason":"budget_exhausted","structured_output":{}`), "", harness.BudgetCap},
		{"turns", failed(`"terminal_reason":"max_turns"`), harness.Interrupted, harness.MaxTurns},
		{"context full", failed(`"terminal_reason":"blocking_limit","api_error":"prompt_too_long"`), "", harness.PromptTooLong},
		{"interrupted", aborted, harness.Interrupted, harness.Interrupted},
		{"out of time", aborted, harness.Timeout, harness.Timeout},
		{"aborted by someone else", aborted, "", harness.Crashed},
		{"killed for silence", "", harness.Silence, harness.Silence},
		{"half a result", done[:40], "", harness.Crashed},
		{"limit by name", api(`"api_error":"usage_limit_reached"`), "", harness.UsageLimit},
		{"limit by header", rejected + api(`"api_error_status":429`), "", harness.UsageLimit},
		{"outage after a limit", rejected + api(`"api_error_status":500`), "", harness.APIUnavailable},
		{"throttle", api(`"api_error_status":429`), "", harness.APIUnavailable},
		{"request timeout", api(`"api_error":"request_timeout","api_error_status":null`), "", harness.APIUnavailable},
		{"forbidden", api(`"api_error_status":403`), "", harness.CredentialRefused},
		{"billing", billing + api(`"api_error_status":400`), "", harness.CredentialRefused},
		{"other bad request", api(`"api_error_status":400`), "", harness.Crashed},
		{"new terms", api(`"api_error_status":400,"result":"API Error: 400 We've updated our Consumer Terms"`), "", harness.AccountBlocked},
		{"prose about an account", `{"type":"result","result":"This organization has been disabled."}`, "", harness.NoOutput},
		{"too old for the API", api(`"api_error_status":400,"result":"Your version of Claude Code needs an update"`), "", harness.Outdated},
		{"too large", api(`"api_error_status":413`), "", harness.PromptTooLong},
		{"no model", api(`"api_error_status":404`), "", harness.BadModel},
		{"refusal", api(`"stop_reason":"refusal"`), "", harness.Refusal},
		{"no session", failed(`"total_cost_usd":0,"errors":["No conversation found with session ID"]`), "", harness.SessionNotFound},
	}
	for _, test := range tests {
		seen, _ := readAll([]byte(test.stdout), 64)
		end := harness.Ending{Stopped: test.stopped}
		if strings.HasPrefix(test.stdout, rejected) {
			end.Upstream = &gateway.Failure{Header: http.Header{
				"Anthropic-Ratelimit-Unified-Status": {"rejected"}, "Anthropic-Ratelimit-Unified-Reset": {"1800000000"},
			}}
		}
		got := classify(harness.Request{}, ending{facts: seen, Ending: end}, testMasker())
		if got.Outcome != test.want || got.Message == "" || (got.Output != nil) != (test.want == harness.Done) {
			t.Errorf("%s: got %+v, want %s", test.name, got, test.want)
		}
		if want := strings.Contains(test.stdout, `"total_cost_usd":1,`); got.CostReported != want {
			t.Errorf("%s: cost reported is %t, want %t", test.name, got.CostReported, want)
		}
	}
}

func TestAnOutageIsToldWithoutTheGatewaysPort(t *testing.T) {
	seen, _ := readAll([]byte(`{"type":"result","is_error":true,"terminal_reason":"api_error","api_error_status":503,`+
		`"result":"API Error: 503. If it persists, check your inference gateway (127.0.0.1:41234)."}`), 64)
	for want, failure := range map[string]gateway.Failure{
		"It answered 503. It said: Overloaded.": {Status: 503, Message: "Overloaded"},
		"It answered 503.":                      {Status: 503},
		"factory got no reply.":                 {Message: "factory got no reply"},
	} {
		got := classify(harness.Request{}, ending{facts: seen, Ending: harness.Ending{Upstream: &failure}}, testMasker())
		if got.Message != "The request to the model failed. "+want {
			t.Errorf("got %q, want it to end in %q", got.Message, want)
		}
	}
}

func TestNoShellWithoutASandbox(t *testing.T) {
	args := arguments(harness.Request{Access: harness.Editing}, false)
	if slices.ContainsFunc(args, func(arg string) bool { return strings.Contains(arg, "Bash") }) {
		t.Errorf("arguments %q", args)
	}
}
