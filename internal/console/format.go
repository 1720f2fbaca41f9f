package console

import (
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/atelier-works/factory/internal/work"
)

func shortHash(text string) string { return hex.EncodeToString(hash(text)[:8]) }

func shortSHA(sha string) string { return fmt.Sprintf("%.7s", sha) }

func usd(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", share) }

// duration is a length of time at the precision that a reader cares for.
func duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d.Round(time.Hour)/time.Hour)
	default:
		return fmt.Sprintf("%dd", d.Round(day)/day)
	}
}

func seconds(count float64) string { return duration(time.Duration(count * float64(time.Second))) }

func took(start time.Time, end *time.Time) string {
	if end == nil {
		return ""
	}
	return duration(end.Sub(start))
}

func relative(t time.Time) string {
	switch past := time.Since(t); {
	case past < -10*time.Second:
		return "in " + duration(-past)
	case past < 0:
		return "in a moment"
	case past < time.Minute:
		return "just now"
	default:
		return duration(past) + " ago"
	}
}

// spaced makes a code such as max_attempts readable.
func spaced(code string) string { return strings.NewReplacer("_", " ", "-", " ").Replace(code) }

// languageOf picks Japanese glyphs and line breaks where the text is Japanese.
func languageOf(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Hiragana, unicode.Katakana) }) {
		return "ja"
	}
	return "en"
}

// capitalise makes a headline fit to stand alone.
func capitalise(headline string) string { return strings.TrimSuffix(work.Sentence(headline), ".") }

// standingTone is the class that colours a standing.
func standingTone(standing work.Standing) string {
	if standing.Unverified {
		return "asks"
	}
	return map[work.StandingState]string{
		work.StandWorking: "busy", work.StandWaiting: "quiet", work.StandNeedsDecision: "asks", work.StandNeedsPerson: "bad",
		work.StandReady: "good", work.StandMerged: "merged", work.StandClosed: "quiet", work.StandDone: "good",
	}[standing.State]
}

// statusTone is the class that colours a status in a timeline.
func statusTone(status work.Status) string {
	switch {
	case status == work.AwaitingApproval:
		return "asks"
	case status.Active():
		return "busy"
	case status.Stopped():
		return "bad"
	case status == work.Cancelled:
		return "quiet"
	default:
		return "good"
	}
}
