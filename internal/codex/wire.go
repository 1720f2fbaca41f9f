package codex

import "encoding/json"

// The parts of app-server's protocol that factory uses. `codex app-server generate-ts` prints all of it.

type initializeParams struct {
	Client struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"clientInfo"`
	Capabilities struct {
		Experimental bool `json:"experimentalApi"` // for environments and dynamic tools
	} `json:"capabilities"`
}

type skillsParams struct {
	Dirs []string `json:"cwds"`
}

type threadParams struct {
	Thread       string       `json:"threadId,omitempty"`
	ExcludeTurns bool         `json:"excludeTurns,omitempty"`
	Model        string       `json:"model"`
	Dir          string       `json:"cwd"`
	Instructions string       `json:"developerInstructions"`
	Config       threadConfig `json:"config"`
	Tools        []toolSpec   `json:"dynamicTools,omitempty"`
}

type threadConfig struct {
	Skills []skill              `json:"skills.config"`
	MCP    map[string]mcpServer `json:"mcp_servers"`
	Shell  bool                 `json:"features.shell_tool"`
	// CommandWait is the longest that Codex waits for a command before it asks the model again.
	CommandWait int64 `json:"background_terminal_max_timeout"`
}

type mcpServer struct {
	URL          string            `json:"url,omitempty"`
	Headers      map[string]string `json:"http_headers,omitempty"`
	Command      string            `json:"command,omitempty"`
	Args         []string          `json:"args,omitempty"`
	Inherits     []string          `json:"env_vars,omitempty"`
	Approval     string            `json:"default_tools_approval_mode"`
	StartSeconds int               `json:"startup_timeout_sec"`
}

type skill struct {
	Path    string `json:"path"`
	Enabled bool   `json:"enabled"`
}

type toolSpec struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Input       json.RawMessage `json:"inputSchema"`
}

// turnParams start a turn, or steer the one that is Expected.
type turnParams struct {
	Thread    string          `json:"threadId"`
	Input     []content       `json:"input"`
	MessageID string          `json:"clientUserMessageId,omitempty"`
	Expected  string          `json:"expectedTurnId,omitempty"`
	Schema    json.RawMessage `json:"outputSchema,omitempty"`
	Effort    string          `json:"effort,omitempty"`
	// Environments, if empty and not nil, leave Codex without its own tools for commands and files.
	Environments []struct{} `json:"environments,omitzero"`
}

type content struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL string `json:"imageUrl,omitempty"`
}

type toolResult struct {
	Content []content `json:"contentItems"`
	Success bool      `json:"success"`
}

// result is that of any request. Which fields are set depends on its method.
type result struct {
	UserAgent string `json:"userAgent"`
	Listings  []struct {
		Skills []skill `json:"skills"`
	} `json:"data"`
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
}

// notice is the params of any of Codex's notifications and requests.
type notice struct {
	Item item `json:"item"`
	Turn turn `json:"turn"`

	// error, and mcpServer/startupStatus/updated
	Error     problem `json:"error"`
	WillRetry bool    `json:"willRetry"`
	Name      string  `json:"name"`
	Status    string  `json:"status"`

	// item/tool/call
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

type turn struct {
	ID     string  `json:"id"`
	Status string  `json:"status"`
	Error  problem `json:"error"`
}

// problem is an error as Codex reports it: a string, or an object.
type problem struct {
	Message string
	// Kind is Codex's name for it, such as contextWindowExceeded.
	Kind string
}

func (p *problem) UnmarshalJSON(data []byte) error {
	var object struct {
		Message string          `json:"message"`
		Info    json.RawMessage `json:"codexErrorInfo"`
	}
	if json.Unmarshal(data, &p.Message) == nil || json.Unmarshal(data, &object) != nil {
		return nil
	}
	// A kind with details is an object with one key.
	var detailed map[string]struct{}
	if p.Message = object.Message; json.Unmarshal(object.Info, &p.Kind) != nil && json.Unmarshal(object.Info, &detailed) == nil {
		for p.Kind = range detailed {
			break
		}
	}
	return nil
}

// item is one thing said or done in a turn. Which fields are set depends on Type.
type item struct {
	Type   string `json:"type"`
	Status string `json:"status"`

	// userMessage
	MessageID string `json:"clientId"`

	// agentMessage
	Text     string `json:"text"`
	Phase    string `json:"phase"`
	Delivery string `json:"delivery"`

	// commandExecution
	Command  string `json:"command"`
	Output   string `json:"aggregatedOutput"`
	ExitCode int    `json:"exitCode"`

	// fileChange
	Changes []struct {
		Path string `json:"path"`
		Diff string `json:"diff"`
	} `json:"changes"`

	// imageView
	Path string `json:"path"`

	// dynamicToolCall and mcpToolCall
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Content   []content       `json:"contentItems"`
	Result    struct {
		Content []content `json:"content"`
	} `json:"result"`
	Error problem `json:"error"`
}
