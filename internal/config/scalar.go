package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/atelier-works/factory/internal/work"
)

// scalar reads a value from its text, whatever type YAML would give it, so
// that 1.20 stays "1.20" and "3" is a number.
func (d *decoder) scalar(node *yaml.Node, target reflect.Value, key string, tag reflect.StructTag) {
	var err error
	switch place := target.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = place.UnmarshalText([]byte(node.Value))
	case *bool:
		*place, err = parseBool(node.Value)
	case *float64:
		switch tag.Get("format") {
		case "share":
			*place, err = parseShare(node.Value)
		case "price":
			*place, err = parsePrice(node.Value)
		default:
			*place, err = parseDollars(node.Value)
		}
	case *int, *int64:
		var number int64
		number, err = parseWhole(node.Value, tag)
		target.SetInt(number)
	case *work.Agent:
		var name string
		name, err = parseChoice(node.Value, strings.Split(tag.Get("enum"), ","))
		*place = work.Agent(name)
	case *string:
		switch choices := tag.Get("enum"); {
		case choices != "":
			*place, err = parseChoice(node.Value, strings.Split(choices, ","))
		case strings.TrimSpace(node.Value) != "":
			*place, err = d.text(node, key, tag.Get("format"))
		case *place != "":
			err = fmt.Errorf("it cannot be empty: remove the key to get %s", quote(*place))
		}
	}
	if err != nil {
		d.report(node.Line, key, "%v", err)
	}
}

func (d *decoder) text(node *yaml.Node, key, format string) (string, error) {
	if d.operator && format != "shell" && credential.MatchString(node.Value) {
		return "", errors.New("this looks like a secret, and none goes in this file: set it in the environment")
	}
	if format == "repo" {
		d.repos = append(d.repos, typedRepo{text: node.Value, key: key, line: node.Line})
	}
	return normalise(format, node.Value)
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(narrow(text)) {
	case "true", "yes", "y", "on", "1":
		return true, nil
	case "false", "no", "n", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is neither yes nor no: write true or false", quote(text))
}

func parseChoice(text string, choices []string) (string, error) {
	if choice := strings.ToLower(narrow(text)); slices.Contains(choices, choice) {
		return choice, nil
	}
	return "", fmt.Errorf("%s is not a choice: write one of %s", quote(text), strings.TrimPrefix(strings.Join(choices, ", "), ", "))
}

// dollars has no comma, which groups thousands for some and marks cents for others.
var dollars = regexp.MustCompile(`^\$? ?(\d*\.?\d+(?:e[-+]?\d+)?)(?: ?usd)?$`)

func readDollars(text string) (amount float64, ok bool) {
	const most = 1e6
	match := dollars.FindStringSubmatch(strings.ToLower(strings.ReplaceAll(narrow(text), "_", "")))
	if match == nil {
		return 0, false
	}
	amount, _ = strconv.ParseFloat(match[1], 64)
	return amount, amount <= most
}

func parseDollars(text string) (float64, error) {
	if amount, ok := readDollars(text); ok && amount > 0 {
		return amount, nil
	}
	return 0, fmt.Errorf("%s is not a limit in dollars: write a number above 0 and up to 1000000, like 10 or 2.50", quote(text))
}

func parseShare(text string) (float64, error) {
	number, percent := strings.CutSuffix(narrow(text), "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if percent {
		share /= 100
	}
	if err == nil && share > 0 && share <= 1 {
		return share, nil
	}
	return 0, fmt.Errorf("%s is not a share: write a number above 0 and up to 1, like 0.9", quote(text))
}

func parseWhole(text string, tag reflect.StructTag) (int64, error) {
	least, most := bounds(tag)
	digits := strings.TrimSuffix(strings.ReplaceAll(narrow(text), "_", ""), ".0")
	number, err := strconv.ParseInt(digits, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%s is not a whole number: write digits only", quote(text))
	case number < least:
		return 0, fmt.Errorf("%s is too small: write %d or more", quote(text), least)
	case number > most:
		return 0, fmt.Errorf("%s is too large: write %d or less", quote(text), most)
	}
	return number, nil
}

func bounds(tag reflect.StructTag) (least, most int64) {
	least, _ = strconv.ParseInt(tag.Get("min"), 10, 64)
	most, _ = strconv.ParseInt(tag.Get("max"), 10, 64)
	return least, cmp.Or(most, math.MaxInt32)
}
