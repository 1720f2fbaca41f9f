package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/atelier-works/factory/internal/config"
	"github.com/atelier-works/factory/internal/gateway"
	"github.com/atelier-works/factory/internal/secret"
	"github.com/atelier-works/factory/internal/work"
)

// Environment is what a provider is chosen from. The clouds' libraries also read the process's own variables.
type Environment struct {
	// Variables are NAME=value pairs, usually os.Environ.
	Variables []string
	Secrets   *config.Secrets
	Gateway   *gateway.Gateway
}

// Getenv returns a variable without the space, or the carriage return, that an env file may leave around it.
func (e Environment) Getenv(name string) string {
	for _, variable := range e.Variables {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (e Environment) isOn(name string) (bool, error) {
	switch strings.ToLower(e.Getenv(name)) {
	case "1", "true", "yes", "on":
		return true, nil
	case "", "0", "false", "no", "off":
		return false, nil
	}
	return false, mistake(name+" is neither on nor off", "set it to 1, without quotes, or unset it")
}

func (e Environment) passOn(names ...string) (env []string) {
	for _, name := range names {
		if value := e.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (e Environment) mask(names ...string) {
	for _, name := range names {
		e.Gateway.Masker.Add(secret.New(e.Getenv(name)))
	}
}

// baseURL reads the value of the named variable, or takes the usual address.
func (e Environment) baseURL(name, value, usual string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(value, usual))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		// The value is left out: it may hold a password.
		return nil, mistake(name+" is not an http or https URL", "write it like https://gateway.example.com")
	}
	password, _ := u.User.Password()
	e.Gateway.Masker.Add(secret.New(password))
	u.Path = cmp.Or(u.Path, "/")
	return u, nil
}

var hostLabel = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9-]*$`)

// checkName is for the name of a region or a resource, which becomes part of a host's name.
func checkName(variable, value, example string) error {
	remedy := "set it to a name such as " + example
	if value == "" {
		return mistake(variable+" is not set", remedy)
	} else if !hostLabel.MatchString(value) {
		return mistake(fmt.Sprintf("%s is %q, which is not a name", variable, value), remedy)
	}
	return nil
}

func mistake(cause, remedy string) error { return work.WithRemedy(errors.New(cause), remedy) }
