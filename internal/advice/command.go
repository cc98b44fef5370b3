package advice

import (
	"regexp"
	"strings"
)

// Plugin returns a command line that runs this plugin.
func Plugin(args ...string) string { return Kubectl(append([]string{"operator"}, args...)...) }

// Kubectl returns a command line that runs kubectl.
func Kubectl(args ...string) string { return "kubectl " + ShellWords(args...) }

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// ShellWords joins words so that a POSIX shell reads each back as it is, since
// many of them come from a catalog or a cluster.
func ShellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
