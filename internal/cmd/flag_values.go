package cmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// flagValue is a flag that is parsed as it is read, so that a bad value is a usage error.
type flagValue struct {
	kind, shown string
	set         func(string) error
}

func (v *flagValue) Type() string          { return v.kind }
func (v *flagValue) String() string        { return v.shown }
func (v *flagValue) Set(text string) error { return v.set(strings.TrimSpace(text)) }

// parsed is a flag that stores what parse makes of it.
func parsed[T any](target *T, kind string, parse func(string) (T, error)) *flagValue {
	return &flagValue{kind: kind, set: func(text string) (err error) {
		*target, err = parse(text)
		return err
	}}
}

// repeated is a flag that may be given again, and collects what parse makes of each.
func repeated[S ~[]T, T any](target *S, kind string, parse func(string) (S, error)) *flagValue {
	return &flagValue{kind: kind, set: func(text string) error {
		items, err := parse(text)
		*target = append(*target, items...)
		return err
	}}
}

// choice is a flag that takes one of a few words, in any letter case.
func choice[T ~string](target *T, choices ...T) *flagValue {
	words := make([]string, len(choices))
	for i, each := range choices {
		words[i] = string(each)
	}
	return parsed(target, strings.Join(words, "|"), func(text string) (T, error) {
		for _, each := range choices {
			if strings.EqualFold(text, string(each)) {
				return each, nil
			}
		}
		return "", fmt.Errorf("use one of %s", strings.Join(words, ", "))
	})
}

func trimmed(target *string) *flagValue {
	return parsed(target, "string", func(text string) (string, error) { return text, nil })
}

// commaList is a flag that takes names with commas between them, and may be given again.
func commaList(target *[]string, kind string) *flagValue {
	return repeated(target, kind, func(text string) ([]string, error) {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }), nil
	})
}

func newDuration(target *time.Duration, initial time.Duration) *flagValue {
	*target = initial
	value := parsed(target, "duration", func(text string) (time.Duration, error) {
		duration, err := time.ParseDuration(text)
		if err != nil || duration < 0 {
			return 0, errors.New("write a length of time with its unit, such as 90s or 5m")
		}
		return duration, nil
	})
	value.shown = initial.String()
	return value
}

func labelSelector(target *labels.Selector) *flagValue {
	return parsed(target, "selector", func(text string) (labels.Selector, error) { return labels.Parse(text) })
}
