package e2e_test

import (
	"fmt"
	"regexp"
	"strings"
	"text/tabwriter"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kubectl-operator/kubectl-operator/test/e2e/harness"
)

var (
	columnTitle = regexp.MustCompile(`\S+( \S+)*`)
	lineEnd     = regexp.MustCompile(` +\n`)
	anAge       = MatchRegexp(`^\d+[smh](\d+[sm])?$`)
)

// printExactly matches a success whose stdout is the formatted text and a newline.
func printExactly(format string, args ...any) OmegaMatcher {
	return Pass(StdoutShould(Equal(fmt.Sprintf(format+"\n", args...))))
}

// findNothing matches the answer to a listing without rows.
func findNothing(notice string) OmegaMatcher { return Pass(StdoutShould(BeEmpty()), Stderr(notice)) }

// leadingCells checks that a table starts with the given columns and is padded
// as scripts expect, and returns those cells of each row.
func leadingCells(result Result, columns ...string) (rows [][]string) {
	GinkgoHelper()
	Expect(result).To(Pass())
	lines := strings.Split(strings.TrimSuffix(result.Stdout, "\n"), "\n")
	titles := columnTitle.FindAllStringIndex(lines[0], -1)
	Expect(len(titles)).To(BeNumerically(">=", len(columns)), "the columns of\n%s", result)

	var padded strings.Builder
	writer := tabwriter.NewWriter(&padded, 3, 4, 2, ' ', 0)
	for _, line := range lines {
		cells := make([]string, len(titles))
		for i := len(titles) - 1; i >= 0; i-- {
			start := min(titles[i][0], len(line))
			line, cells[i] = line[:start], strings.TrimSpace(line[start:])
		}
		fmt.Fprintln(writer, strings.Join(cells, "\t"))
		rows = append(rows, cells[:len(columns)])
	}
	Expect(writer.Flush()).To(Succeed())
	Expect(lineEnd.ReplaceAllString(result.Stdout, "\n")).To(Equal(lineEnd.ReplaceAllString(padded.String(), "\n")))
	Expect(rows[0]).To(Equal(columns))
	return rows[1:]
}
