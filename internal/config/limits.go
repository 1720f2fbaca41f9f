package config

import "strings"

// Limits bound each run of the agent, of setup and of a check.
type Limits struct {
	Memory    SizeLimit `json:"memory" doc:"The memory that the processes of one run may hold. Unset, it is what the host can spare."`
	Processes int       `json:"processes" max:"4000000" doc:"The processes and threads that one run may have. 0 is half of those that factory may have."`
	Disk      SizeLimit `json:"disk" doc:"The disk space that the files written by one run may take. Unset, it is what the disk can spare."`
}

// SizeLimit is a Size that may be left empty, which is zero.
type SizeLimit Size

// UnmarshalText reads a Size, or nothing.
func (l *SizeLimit) UnmarshalText(text []byte) error {
	if strings.TrimSpace(string(text)) == "" {
		*l = 0
		return nil
	}
	return (*Size)(l).UnmarshalText(text)
}

func (l SizeLimit) String() string {
	if l == 0 {
		return ""
	}
	return Size(l).String()
}

// MarshalText writes what String does.
func (l SizeLimit) MarshalText() ([]byte, error) { return []byte(l.String()), nil }
