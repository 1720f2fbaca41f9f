package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/atelier-works/factory/internal/secret"
)

// Secrets holds the credentials from the environment. An absent one is zero.
type Secrets struct {
	GitHubToken       secret.Value // GITHUB_TOKEN, else GH_TOKEN
	GitHubAppKey      secret.Value // FACTORY_GITHUB_APP_KEY
	ClaudeOAuthToken  secret.Value // CLAUDE_CODE_OAUTH_TOKEN
	AnthropicAPIKey   secret.Value // ANTHROPIC_API_KEY
	OpenAIAPIKey      secret.Value // OPENAI_API_KEY
	DiscordWebhookURL secret.Value // DISCORD_WEBHOOK_URL
	SlackWebhookURL   secret.Value // SLACK_WEBHOOK_URL
	EventsURL         secret.Value // FACTORY_EVENTS_URL
	EventsSecret      secret.Value // FACTORY_EVENTS_SECRET
	DatabaseURL       secret.Value // FACTORY_DATABASE_URL
	APIToken          secret.Value // FACTORY_API_TOKEN
	WebhookSecret     secret.Value // FACTORY_WEBHOOK_SECRET
	OAuthClientSecret secret.Value // FACTORY_OAUTH_CLIENT_SECRET
	SigningKey        secret.Value // FACTORY_SIGNING_KEY

	ProviderSecrets

	// Named holds the variables that the config names: the tokens of owners,
	// mirrors and MCP servers, and every repository's setup_secrets.
	Named map[string]secret.Value

	// Files lists the files that secrets came from, to be kept from the sandbox.
	Files []string

	found []secret.Value // also those that lost to another name
}

// LoadSecrets reads each secret from NAME, else from the file that NAME_FILE
// names, else from $CREDENTIALS_DIRECTORY/NAME. getenv is usually os.Getenv.
// A variable that cfg names has to be set.
func LoadSecrets(cfg *Config, getenv func(string) string) (*Secrets, error) {
	s := &Secrets{Named: map[string]secret.Value{}}
	var problems []error
	read := func(name string) secret.Value {
		value, err := s.read(name, getenv)
		problems = append(problems, err)
		return value
	}
	token := func(name string) secret.Value {
		value := read(name)
		problems = append(problems, checkToken(name, value))
		return value
	}
	s.GitHubToken = token("GITHUB_TOKEN")
	if s.GitHubToken.IsZero() {
		s.GitHubToken = token("GH_TOKEN")
	} else {
		read("GH_TOKEN") // only to have it masked
	}
	s.GitHubAppKey = read("FACTORY_GITHUB_APP_KEY")
	s.ClaudeOAuthToken = token("CLAUDE_CODE_OAUTH_TOKEN")
	s.AnthropicAPIKey = token("ANTHROPIC_API_KEY")
	s.ProviderSecrets = readProviderSecrets(read, token)
	s.OpenAIAPIKey = token("OPENAI_API_KEY")
	s.DiscordWebhookURL = read("DISCORD_WEBHOOK_URL")
	s.SlackWebhookURL = read("SLACK_WEBHOOK_URL")
	s.EventsURL = read("FACTORY_EVENTS_URL")
	s.EventsSecret = read("FACTORY_EVENTS_SECRET")
	s.DatabaseURL = read("FACTORY_DATABASE_URL")
	s.APIToken = read(apiTokenName)
	s.WebhookSecret = read("FACTORY_WEBHOOK_SECRET")
	s.OAuthClientSecret = read("FACTORY_OAUTH_CLIENT_SECRET")
	s.SigningKey = read("FACTORY_SIGNING_KEY")

	if err := errors.Join(errors.Join(problems...), s.readNamed(cfg, getenv)); err != nil {
		return nil, err
	}
	return s, nil
}

const apiTokenName = "FACTORY_API_TOKEN"

// LoadAPIToken reads the one secret that a daemon's client needs.
func LoadAPIToken(getenv func(string) string) (secret.Value, error) {
	return new(Secrets).read(apiTokenName, getenv)
}

func (s *Secrets) readNamed(cfg *Config, getenv func(string) string) error {
	var problems []error
	keys := cfg.secretNames()
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		value, err := s.read(name, getenv)
		isToken := func(owner Owner) bool { return owner.TokenEnv == name || owner.ReadTokenEnv == name }
		switch {
		case err != nil:
		case value.IsZero():
			err = fmt.Errorf("%s is not set, but %s names it: set %[1]s or %[1]s_FILE", name, keys[name])
		case slices.ContainsFunc(cfg.Owners, isToken):
			err = checkToken(name, value)
		}
		s.Named[name] = value
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// checkToken catches what copying and env files add. Sent as it is, such a token
// would look like an outage or like one that was revoked.
func checkToken(name string, token secret.Value) error {
	if strings.ContainsFunc(token.Reveal(), func(r rune) bool { return r <= ' ' || r > '~' || r == '"' || r == '\'' }) {
		return fmt.Errorf("%s holds a space, a line break, a quote or an unusual character: set it to the token alone, on one line", name)
	}
	return nil
}

// secretNames maps each variable that the config names to the key that does.
func (c *Config) secretNames() map[string]string {
	keys := map[string]string{}
	for _, owner := range c.Owners {
		keys[owner.TokenEnv] = "token_env of " + owner.Name
		keys[owner.ReadTokenEnv] = "read_token_env of " + owner.Name
	}
	for name, server := range c.MCPServers {
		keys[server.TokenEnv] = "token_env of the MCP server " + name
	}
	for repo, overrides := range c.PerRepo {
		for _, name := range overrides.SetupSecrets {
			keys[name] = "setup_secrets of " + repo
		}
	}
	for name, mirror := range c.Sandbox.Mirrors.InUse() {
		keys[mirror.TokenEnv] = "sandbox.mirrors." + name + ".token_env"
	}
	delete(keys, "")
	return keys
}

func (s *Secrets) read(name string, getenv func(string) string) (secret.Value, error) {
	if value := secret.New(getenv(name)); !value.IsZero() {
		s.found = append(s.found, value)
		return value, nil
	}
	if path := strings.TrimSpace(getenv(name + "_FILE")); path != "" {
		value, err := s.readFile(path)
		if err != nil {
			// The path is quoted with care: it may be the secret, in the wrong variable.
			return value, fmt.Errorf("read %s_FILE (%s): %w: name a readable file that holds the secret", name, quote(path), err)
		}
		return value, nil
	}
	dir := cmp.Or(getenv("CREDENTIALS_DIRECTORY"), serviceCredentials())
	if dir == "" {
		return secret.Value{}, nil
	}
	value, err := s.readFile(filepath.Join(dir, name))
	// A service unit has no optional credentials, so an empty one stands for none.
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errEmpty) {
		return value, fmt.Errorf("read the credential %s in %s: %w: check the unit's LoadCredential", name, dir, err)
	}
	return value, nil
}

var errEmpty = errors.New("the file is empty")

func (s *Secrets) readFile(path string) (secret.Value, error) {
	data, err := readFile(path)
	if err != nil {
		return secret.Value{}, err
	}
	text, err := decodeText(data)
	if err != nil {
		return secret.Value{}, err
	}
	value := secret.New(text)
	if value.IsZero() {
		return value, errEmpty
	}
	if absolute, err := filepath.Abs(path); err == nil && !slices.Contains(s.Files, absolute) {
		s.Files = append(s.Files, absolute)
	}
	s.found = append(s.found, value)
	return value, nil
}

// All lists every value for a secret.Masker, together with the parts of URLs
// that are secrets by themselves.
func (s *Secrets) All() []secret.Value {
	all := slices.Concat(s.found, s.ofHeaders(), slices.Collect(maps.Values(s.Named)), []secret.Value{
		s.GitHubToken, s.GitHubAppKey, s.ClaudeOAuthToken, s.AnthropicAPIKey, s.DiscordWebhookURL,
		s.DatabaseURL, s.APIToken, s.WebhookSecret, s.OAuthClientSecret, s.SigningKey,
	})
	if address, err := url.Parse(s.DatabaseURL.Reveal()); err == nil {
		password, _ := address.User.Password()
		// A password like "postgres" or "factory" would mask those words everywhere.
		if password != address.User.Username() {
			all = append(all, secret.New(password))
		}
		all = append(all, secret.New(address.Query().Get("password")))
	}
	return slices.DeleteFunc(append(all, s.ofNews()...), secret.Value.IsZero)
}
