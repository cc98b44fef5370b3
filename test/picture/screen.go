package main

import (
	"fmt"
	"regexp"
	"strings"
)

// cell is a character, and the parameters of the escape sequence that styled it.
type cell struct {
	char  rune
	style string
}

var token = regexp.MustCompile(`(?s)\x1b\[([0-9;?]*)([A-Za-z])|\r\n|.`)

// replay returns the rows that output leaves on a terminal. It knows only what
// the plugin sends, and refuses the rest so that the picture cannot be wrong.
func replay(output string) ([][]cell, error) {
	var rows [][]cell
	var row []cell
	var style string
	output = strings.ReplaceAll(output, "\r\x1b[K", "\x1b[2K")
	for _, match := range token.FindAllStringSubmatch(output, -1) {
		switch text := match[0]; {
		case match[2] == "m":
			style = strings.TrimPrefix(match[1], "0")
		case text == "\x1b[2K":
			row = nil
		case text == "\n" || text == "\r\n":
			rows, row = append(rows, row), nil
		case text[0] < ' ':
			return nil, fmt.Errorf("cannot draw the control sequence %q", text)
		default:
			if len(row) == columns {
				rows, row = append(rows, row), nil
			}
			row = append(row, cell{[]rune(text)[0], style})
		}
	}
	if len(row) > 0 {
		rows = append(rows, row)
	}
	return rows, nil
}
