package work

import (
	"fmt"
	"strings"
)

// BotLetsGo is said wherever a reader meets a dependency update that factory has repaired.
const BotLetsGo = "factory has pushed to this branch, and Dependabot and Renovate stop rebasing a branch that someone else has pushed to."

// Headline completes "The pull request is ...".
func (r Readiness) Headline() string {
	headline := strings.ReplaceAll(string(r.State), "_", " ")
	if r.Ready() && r.Unverified {
		headline += ", but unverified"
	}
	return headline
}

// Why says how the pull request stands, in sentences.
func (r Readiness) Why() string {
	var sentences []string
	if r.Ready() {
		sentences = append(sentences, "It is "+r.Headline()+".")
	}
	for _, blocker := range r.Blockers {
		sentences = append(sentences, blocker.Why())
	}
	if r.ChecksUnread && r.Ready() {
		sentences = append(sentences, "The token may not read all of its checks, so factory goes by GitHub's merge state.")
	}
	return strings.Join(sentences, " ")
}

// Next says what a person can do. It is empty if there is only waiting.
func (r Readiness) Next() string {
	switch {
	case r.State == ReadyToMerge:
		return "Read it and merge it."
	case r.State == ReadyForReview && len(r.Blockers) > 1:
		return "Read it, take it out of draft and approve it."
	case len(r.Blockers) > 0:
		return r.Blockers[0].Next()
	}
	return ""
}

// Why says what the blocker is.
func (b Blocker) Why() string {
	why, _ := b.sentences()
	switch {
	case b.PushedTo:
		why += " " + BotLetsGo
	case b.Bot != "":
		why += " Rebasing it is left to " + b.Bot + "."
	case b.Setting != "":
		why += fmt.Sprintf(" factory has used up its rounds (`%s` is %d).", b.Setting, b.Limit)
	case b.Tried && (b.Code == Behind || b.Code == CIMendedOnBase):
		why += " GitHub did not update it when factory asked."
	case b.Tried:
		why += " factory has tried, and changed nothing."
	}
	return why
}

// Next says what a person can do about the blocker.
func (b Blocker) Next() string {
	switch {
	case b.PushedTo:
		return "Merge the base into its branch, or have " + b.Bot + " recreate it, which drops factory's repair."
	case b.Bot != "":
		return "If nothing happens, ask " + b.Bot + " to rebase it."
	}
	_, next := b.sentences()
	return next
}

func (b Blocker) sentences() (why, next string) {
	names := NameList(b.Names)
	listed, required := ".", ""
	if names != "" {
		listed, required = ": "+names+".", " Required, and not seen: "+names+"."
	}
	reviewAgain := fmt.Sprintf("Label it `%s` for another review.", b.Label)
	fixAgain := fmt.Sprintf("label it `%s` for another round.", b.Label)
	sentences := map[BlockerCode][2]string{
		AtWork:        {"factory is at work on it."},
		AwaitsTurn:    {"It waits for its turn: dependency updates go one at a time, when an agent is free and less than half of `budget.daily_usd` is spent."},
		BudgetSpent:   {"Its budget is spent."},
		ItemStopped:   {"Its last item stopped, and waits for a person."},
		MoreMayFollow: {"It has new commits, and more may follow."},
		Paused:        {names + " has taken it over, and factory leaves it alone.", "Comment `/factory resume` on the pull request to give it back."},
		UpToAuthor:    {"It is up to its author."},
		FromFork:      {"It comes from a fork, so its new commits need a new label."},
		Unreadable:    {strings.TrimSpace("It cannot be read. " + names), "factory tries again from time to time."},

		NotReviewed:    {"The latest review is of another commit.", reviewAgain},
		RereviewsSpent: {fmt.Sprintf("It has new commits, and has been reviewed again %d times already.", b.Count), reviewAgain},
		PartlyReviewed: {fmt.Sprintf("The review did not get to %d of its source files.", b.Count), fmt.Sprintf("Label it `%s` to have them read.", b.Label)},
		MustFindings: {
			"It has " + Count(b.Count, "finding", "findings") + " that must be fixed.",
			"Fix them, resolve the threads that you disagree with, or " + fixAgain,
		},
		Unanswered: {"A reviewer waits for an answer.", "Finish it by hand, or " + fixAgain},

		CIRunning:      {"It waits for CI" + listed},
		CIFailed:       {"CI fails" + listed, "Push a fix to its branch."},
		CIFailedOnBase: {"CI fails, but its base branch fails the same, so no repair was tried" + listed, "Mend the base branch."},
		CIMendedOnBase: {"CI fails on what has since been mended on its base" + listed, "Update its branch."},
		CITimedOut:     {"CI timed out" + listed, "Find out why it hangs, then run it again."},
		CICancelled:    {"CI was cancelled" + listed, "Run it again."},
		CIAwaitsPerson: {"A check waits for a person" + listed, "Open the check on GitHub, and do what it asks."},
		CheckMissing:   {"A required check has not started" + listed, "Start it, or take it out of the base branch's rules."},
		CIUnreadable: {
			"GitHub holds it back, and the token may not read all of its checks." + required,
			"Look at its checks on GitHub, or give the token read access to Actions and Checks.",
		},
		Conflicts:       {"It conflicts with its base.", "Merge the base into its branch."},
		Behind:          {"It is behind its base, and the rules want it up to date.", "Update its branch."},
		MergeUnknown:    {"GitHub is working out whether it merges."},
		ChangesAsked:    {"A request for changes stands" + listed, "Have the reviewer approve it, or dismiss the review."},
		OpenThreads:     {"The rules want every conversation resolved, and " + Count(b.Count, "is", "are") + " not.", "Resolve them."},
		BlockedByGitHub: {"A rule of its base branch blocks the merge" + listed, "See what the merge box on GitHub asks for."},

		IsDraft:       {"It is a draft.", "Read it and take it out of draft."},
		NeedsApproval: {"It lacks a required approval.", "Read it and approve it."},
	}[b.Code]
	return sentences[0], sentences[1]
}
