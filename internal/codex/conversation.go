package codex

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"strconv"

	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/harness"
	"github.com/atelier-works/factory/internal/sandbox"
	"github.com/atelier-works/factory/internal/work"
)

// instructions overrule Codex's own, which are written for a person at a terminal.
const instructions = "You are run by factory, a program. Nobody is there to answer a question or to grant a permission. " +
	"factory makes the commits and the pull requests: create no branch or worktree, and do not push. " +
	"Where the task names the Read tool, use your own tool for reading a file or viewing a picture."

var (
	errGone      = errors.New("it is gone")
	errNoSession = errors.New("there is no such thread")
)

// conversation is factory's side of one run. One goroutine holds it.
type conversation struct {
	q       harness.Request
	process *harness.Process
	pass    *gateway.Pass
	link    *link
	turns   *turnCounter
	schema  replySchema
	dir     string     // the working directory, as Codex sees it
	env     []string   // the sandbox's, once Codex has started
	files   *fileTools // nil if Codex has a shell

	thread string
	ending

	said      string          // the agent's last words, unless something has happened since
	delivered int64           // the newest message that the model was given
	sent      harness.Message // the newest that was sent to Codex
}

func newConversation(q harness.Request, process *harness.Process, box *sandbox.Sandbox) (_ *conversation, err error) {
	c := &conversation{q: q, process: process, turns: &turnCounter{most: q.MaxTurns}}
	if c.schema, err = newReplySchema(q.Schema); err != nil {
		return nil, err
	}
	// Codex goes by a directory's real path when it decides whether to trust it.
	place := q.Sandbox
	if place.Dir, err = filepath.EvalSymlinks(place.Dir); err != nil {
		return nil, err
	}
	c.dir = box.Inside(place).Dir
	if q.Access == harness.ReadOnly || !box.CanRunCommands() {
		c.files = &fileTools{dir: place.Dir, shownAs: c.dir, readDirs: q.ReadDirs, writable: q.Access != harness.ReadOnly}
	}
	return c, nil
}

// hold has the whole conversation, and returns once Codex is gone.
func (c *conversation) hold() ending {
	if c.err = c.open(); c.err == nil {
		c.err = c.work()
	}
	c.link.hangUp()
	c.process.SawResult()
	for open := true; open; {
		_, open = <-c.link.incoming // what it says while it exits is of no use
	}
	return c.ending
}

// open starts the thread or resumes it, and waits for its MCP servers.
func (c *conversation) open() error {
	var hello initializeParams
	hello.Client.Name, hello.Client.Version, hello.Capabilities.Experimental = "factory", "1", true
	greeting, err := call(c, "initialize", hello)
	if err != nil {
		return err
	}
	c.started = true
	c.process.Record(harness.Start{Version: string(work.VersionIn(greeting.UserAgent)), Model: c.q.Model})

	params, err := c.threadParams()
	if err != nil {
		return err
	}
	if c.q.Resume {
		err = c.resumeThread(params)
	} else {
		err = c.startThread(params)
	}
	for err == nil && c.process.AwaitsMCP() {
		m, ok := <-c.link.incoming
		if !ok {
			return errGone
		}
		c.handle(m)
	}
	return err
}

// threadParams turn off every skill that Codex finds. Even in a repository
// that it does not trust, "$name" in a prompt would put that skill's text beside it.
func (c *conversation) threadParams() (threadParams, error) {
	params := threadParams{Model: c.q.Model, Dir: c.dir, Instructions: instructions, Config: threadConfig{
		Skills: []skill{}, MCP: c.mcpServers(), Shell: c.files == nil, CommandWait: c.q.CommandTimeout().Milliseconds(),
	}}
	found, err := call(c, "skills/list", skillsParams{Dirs: []string{c.dir}})
	for _, listing := range found.Listings {
		for _, s := range listing.Skills {
			params.Config.Skills = append(params.Config.Skills, skill{Path: s.Path})
		}
	}
	return params, err
}

func (c *conversation) startThread(params threadParams) error {
	if c.files != nil {
		params.Tools = c.files.specs()
	}
	started, err := call(c, "thread/start", params)
	if err != nil {
		return err
	}
	c.thread = started.Thread.ID
	return c.saveSession()
}

func (c *conversation) resumeThread(params threadParams) error {
	if c.thread = threadOf(c.q.ConfigDir, c.sessionPrefix()); c.thread == "" {
		return errNoSession
	}
	params.Thread, params.ExcludeTurns = c.thread, true
	_, err := call(c, "thread/resume", params)
	if _, refused := errors.AsType[*rpcError](err); refused {
		return errNoSession
	}
	return err
}

// call sends a request, and handles all else that comes until its response does.
func call[P any](c *conversation, method string, params P) (result, error) {
	id := strconv.Itoa(request(c.link, method, params))
	for m := range c.link.incoming {
		switch {
		case m.Method != "" || string(m.ID) != id:
			c.handle(m)
		case m.Error != nil:
			return result{}, m.Error
		case m.cut:
			return result{}, errors.New("the response to " + method + " is too large")
		default:
			return m.Result, nil
		}
	}
	return result{}, errGone
}

// handle takes what is not waited for.
func (c *conversation) handle(m message) {
	type response struct {
		ID     json.RawMessage `json:"id"`
		Result *toolResult     `json:"result,omitempty"`
		Error  *rpcError       `json:"error,omitempty"`
	}
	const methodNotFound = -32601
	switch p := m.Params; {
	case m.Method == "item/tool/call" && c.files != nil:
		send(c.link, response{ID: m.ID, Result: new(c.files.call(c.process.Running, p.Tool, p.Arguments))})
	case m.Method != "" && m.ID != nil: // a question for a person
		send(c.link, response{ID: m.ID, Error: &rpcError{Code: methodNotFound, Message: "Nobody is there to answer."}})
	case m.Method == "mcpServer/startupStatus/updated" && p.Status != "starting":
		c.process.ReportMCP(p.Name, p.Status == "ready", p.Error.Message)
	case m.Method == "item/completed" && m.cut:
		c.process.Record(c.process.Transcript.TooLarge())
	case m.Method == "item/started":
		c.itemStarted(p.Item)
	case m.Method == "item/completed":
		c.itemCompleted(p.Item)
	case m.Method == "error" && p.WillRetry && !c.atLimit():
		c.process.Record(c.retry())
	}
}
