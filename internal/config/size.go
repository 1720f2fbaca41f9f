package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Size is a positive number of bytes, written like 500MB or 20GiB.
type Size int64

var (
	sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([kmgt])(i?)b?|b)$`)
	sizeUnits   = []string{"", "K", "M", "G", "T"}
)

// UnmarshalText reads a number and its unit. A bare number is refused, since it could mean any.
func (s *Size) UnmarshalText(text []byte) error {
	const largest = 1 << 50
	match := sizePattern.FindStringSubmatch(strings.ToLower(narrow(string(text))))
	if match == nil {
		return fmt.Errorf("%s is not a size: write a number and a unit, like 500MB or 20GiB", quote(string(text)))
	}
	bytes, _ := strconv.ParseFloat(match[1], 64) // overflow gives +Inf, which is refused below
	step := map[string]float64{"": 1000, "i": 1024}[match[3]]
	for range slices.Index(sizeUnits, strings.ToUpper(match[2])) {
		bytes *= step
	}
	if bytes < 1 || bytes > largest {
		return fmt.Errorf("%s is out of range: write more than 0B and at most %s", quote(string(text)), Size(largest))
	}
	*s = Size(math.Round(bytes))
	return nil
}

// String writes s exactly, in the largest unit that divides it.
func (s Size) String() string {
	shortest := fmt.Sprintf("%dB", int64(s))
	binary, decimal := Size(1), Size(1)
	for _, unit := range sizeUnits[1:] {
		if binary, decimal = binary*1024, decimal*1000; s%binary == 0 {
			shortest = fmt.Sprintf("%d%siB", int64(s/binary), unit)
		} else if s%decimal == 0 {
			shortest = fmt.Sprintf("%d%sB", int64(s/decimal), unit)
		}
	}
	return shortest
}

// MarshalText writes what String does.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
