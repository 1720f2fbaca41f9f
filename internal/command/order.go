package command

import (
	"fmt"
	"slices"

	"github.com/atelier-works/factory/internal/github"
	"github.com/atelier-works/factory/internal/post"
	"github.com/atelier-works/factory/internal/post/markdown"
)

// maxOrders is how many commands one comment may hold.
const maxOrders = 5

// order is a command, with where it was given.
type order struct {
	markdown.Command
	Key    string        `json:"key"`
	Remark github.Remark `json:"remark"` // without its body
	Pull   bool          `json:"pull"`
	// An order that is Ignored is neither obeyed nor answered. One with a Refusal is only answered.
	Ignored bool   `json:"ignored"`
	Refusal string `json:"refusal"`
	// WholeRemark says that the refusal holds for every command of its remark.
	WholeRemark bool `json:"whole_remark,omitempty"`
}

// voidedKey names the requests that later fixes have to ignore if the order is refused. It is empty if there are none.
func (o order) voidedKey() string {
	switch {
	case o.Pull && o.WholeRemark:
		return post.CommandKey(o.Remark.Place, o.Remark.ID, post.AllCommands)
	case o.Pull && o.Asks():
		return o.Key
	}
	return ""
}

// ordersIn lists a remark's commands. A marked post has none, whoever made it: it may be another factory's.
func ordersIn(remark github.Remark, pull bool, self github.User) (orders []order) {
	if _, _, marked := markdown.ParseMarker(remark.Body); marked {
		return nil
	}
	_, commands := markdown.Commands(remark.Body, post.Addressee(self, remark.Author))
	remark.Body = ""
	for i, command := range commands {
		switch {
		case !command.Mention:
		case command.Verb == markdown.Stop && pull:
			command.Verb = markdown.Pause
		case command.Verb == markdown.Stop:
			command.Verb = markdown.Cancel
		case command.Verb != "":
		case pull:
			command.Verb = markdown.Fix
		default:
			command.Verb = markdown.Steer
		}
		orders = append(orders, order{Command: command, Key: post.CommandKey(remark.Place, remark.ID, i+1), Remark: remark, Pull: pull})
	}
	if len(orders) > maxOrders {
		orders[maxOrders].Refusal = fmt.Sprintf("a comment may hold %d commands at most, so none of these was obeyed", maxOrders)
		orders[maxOrders].WholeRemark = true
		return orders[maxOrders : maxOrders+1]
	}
	return orders
}

// facts is what decides whether the orders of a remark count.
type facts struct {
	AllCommands     bool // every command is turned on, and not only approve and reject
	Authorised      bool
	Edited          bool
	PersonalAccount bool
}

// judge marks the orders of one remark that are ignored or refused. An edited remark is never obeyed,
// since anyone with write access can edit another's comment. It gets one refusal for all its orders.
func judge(orders []order, known facts) []order {
	refused := false
	for i := range orders {
		o := &orders[i]
		decides := o.Verb == markdown.Approve || o.Verb == markdown.Reject
		switch {
		case refused, !known.Authorised, !known.AllCommands && (!decides || o.Mention), o.Mention && known.PersonalAccount:
			o.Ignored = true
		case known.Edited:
			o.Refusal, o.WholeRemark, refused = "the comment was edited; write the command in a new one", true, true
		case o.Refusal == "":
			o.Refusal = o.syntaxError()
		}
	}
	return orders
}

// syntaxError says what is wrong with an order as it is written.
func (o order) syntaxError() string {
	onlyOnPulls := []markdown.Verb{markdown.Fix, markdown.Review}
	switch {
	case o.MidLine:
		return fmt.Sprintf("`/factory %s` has to start a line; write it so in a new comment", o.Verb)
	case !slices.Contains(markdown.Verbs(), o.Verb) && o.Pull:
		return "on a pull request, `/factory` takes `fix`, `review`, `steer`, `retry`, `cancel`, `pause` or `resume`; write one in a new comment"
	case !slices.Contains(markdown.Verbs(), o.Verb):
		return "on an issue, `/factory` takes `steer`, `retry`, `cancel`, `pause`, `resume`, `approve` or `reject`; write one in a new comment"
	case slices.Contains(onlyOnPulls, o.Verb) && !o.Pull:
		return fmt.Sprintf("`/factory %s` is for a pull request, and this is an issue", o.Verb)
	case o.Verb == markdown.Approve && o.Polite && !o.Pull:
		return "an approval has to be exact; write `/factory approve` in a new comment"
	case o.Verb == markdown.Reject && o.Text == "":
		return "a rejection needs a reason; write it after `/factory reject` in a new comment"
	case o.Verb == markdown.Steer && o.Text == "":
		return "there is nothing to pass on; write it after `/factory steer` in a new comment"
	}
	return ""
}
