package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileBytes is the size of the largest config or secret file.
const MaxFileBytes = 256 << 10

var errTooLarge = fmt.Errorf("the file is over %d KiB", MaxFileBytes>>10)

// DefaultPath returns the config file to use without --config: FACTORY_CONFIG,
// else factory/factory.yaml under XDG_CONFIG_HOME or ~/.config, else the service's.
func DefaultPath() (string, error) {
	return locate("FACTORY_CONFIG", "XDG_CONFIG_HOME", ".config", "factory/factory.yaml", serviceConfig)
}

// DefaultStateDir returns the directory to use without --state-dir:
// FACTORY_STATE_DIR, else factory under XDG_STATE_HOME or ~/.local/state, else the service's.
func DefaultStateDir() (string, error) {
	return locate("FACTORY_STATE_DIR", "XDG_STATE_HOME", ".local/state", "factory", serviceStateDir)
}

func locate(variable, xdgVariable, underHome, name, ofService string) (string, error) {
	if path := os.Getenv(variable); path != "" {
		return filepath.Abs(path)
	}
	base := os.Getenv(xdgVariable)
	if !filepath.IsAbs(base) { // the XDG rules ignore a relative one
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("find the home directory: %w: set HOME or %s", err, variable)
		}
		base = filepath.Join(home, underHome)
	}
	own := filepath.Join(base, name)
	if _, err := os.Stat(own); err != nil && administers(serviceStateDir, os.Geteuid()) {
		return ofService, nil
	}
	return own, nil
}

// readFile reads at most MaxFileBytes. Its errors leave the path to the caller.
func readFile(path string) (data []byte, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err
	}
	if len(data) > MaxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

// encodingError says where a file stops being text.
type encodingError struct{ line int }

func (encodingError) Error() string { return "the file is not UTF-8 text" }

// decodeText returns UTF-8 with plain line ends and no byte-order mark.
func decodeText(data []byte) (string, error) {
	if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) || bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		var err error
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
			return "", encodingError{line: 1}
		}
	}
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", encodingError{line: i + 1}
		}
	}
	return text, nil
}
