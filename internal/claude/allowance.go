package claude

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/atelier-works/factory/internal/harness"
)

// limitHeader is the header of a reply, as far as it tells of a subscription's allowance. Claude Code
// reports the same in its output, but the commands of a run can write there too.
type limitHeader http.Header

func (h limitHeader) get(name string) string {
	return http.Header(h).Get("Anthropic-Ratelimit-Unified-" + name)
}

// moment is zero if the header names none.
func (h limitHeader) moment(name string) time.Time {
	if seconds, err := strconv.ParseInt(h.get(name), 10, 64); err == nil && seconds > 0 {
		return time.Unix(seconds, 0).UTC()
	}
	return time.Time{}
}

func (h limitHeader) usedUp() bool { return h.get("Status") == "rejected" }

func (h limitHeader) inOverage() bool {
	return h.usedUp() && strings.HasPrefix(h.get("Overage-Status"), "allowed")
}

// refuses reports whether the subscription takes no more requests until its reset.
func (h limitHeader) refuses() bool { return h.usedUp() && !h.inOverage() }

// allowance has nothing to tell of a plain refusal, which ends the run and is its outcome.
func (h limitHeader) allowance() (allowance harness.Allowance, told bool) {
	if allowance.Overage = h.inOverage(); allowance.Overage {
		allowance.OverageEnds = h.moment("Reset")
	}
	for _, window := range []string{"5h", "7d"} {
		if used, _ := strconv.ParseFloat(h.get(window+"-Utilization"), 64); used > 0 {
			allowance.Windows = append(allowance.Windows, harness.Window{Used: used, ResetsAt: h.moment(window + "-Reset")})
		}
	}
	return allowance, h.get("Status") != "" && !h.refuses()
}
