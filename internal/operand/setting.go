package operand

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/kube"
)

// Setting is one --set: a path into an object, and the value as it was typed.
type Setting struct {
	text  string
	path  []segment
	value string
}

// segment is a field's name or, when that is empty, an index into a list.
type segment struct {
	field string
	index int
}

func (s Setting) String() string { return s.text }

// A segment is .name with \. for a dot inside it, [0], or ["name"].
var nextSegment = regexp.MustCompile(`^(?:\.((?:\\\.|[^.\[\]\s])+)|\[(\d{1,6})\]|\["([^"]+)"\]|\['([^']+)'\])`)

// ParseSetting reads path=value, as in spec.nodes[0].size=3.
func ParseSetting(text string) ([]Setting, error) {
	path, value, found := strings.Cut(text, "=")
	if !found {
		return nil, errors.New("write path=value, as in spec.replicas=3")
	}
	setting := Setting{text: text, value: strings.TrimSpace(value)}
	for rest := "." + strings.TrimPrefix(strings.TrimSpace(path), "."); rest != ""; {
		match := nextSegment.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf(`%q is not a path such as spec.nodes[0].size or metadata.labels.example\.com/team`, path)
		}
		index, _ := strconv.Atoi(match[2])
		setting.path = append(setting.path, segment{field: strings.ReplaceAll(match[1], `\.`, ".") + match[3] + match[4], index: index})
		rest = rest[len(match[0]):]
	}
	if len(setting.path) > kube.DeepestNesting {
		return nil, fmt.Errorf("the path is more than %d levels deep", kube.DeepestNesting)
	}
	return []Setting{setting}, nil
}
