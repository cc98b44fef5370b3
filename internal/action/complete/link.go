package complete

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
)

// The names under which kubectl seeks the plugin, and its completer, on PATH.
const (
	PluginName    = "kubectl-operator"
	CompleterName = "kubectl_complete-operator"
)

// IsCompleter reports whether a program was started under the completer's name.
func IsCompleter(program string) bool { return hasName(program, CompleterName) }

func hasName(path, name string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe") == name
}

// Link gives the plugin the completer's name.
type Link struct{ Path, Target string }

// PlanLink returns the link to make in a directory, or beside the plugin if that is empty.
// Its target is the plugin as PATH has it: krew keeps that one, and replaces the file behind it.
func PlanLink(dir, running string) (Link, error) {
	plugin, err := exec.LookPath(PluginName)
	if err != nil {
		return Link{}, advice.Errorf("%s is not on PATH, so kubectl cannot run it", PluginName).Try("Add " + filepath.Dir(running) + " to PATH.")
	}
	// Any other program would take the words to complete for a command, and run it.
	if !isSameFile(plugin, running) {
		return Link{}, advice.Errorf("kubectl runs %s, which is not this program", plugin).
			Try("Put " + filepath.Dir(running) + " ahead of it on PATH.").
			Try("If that file only starts this program, docs/completion.md has a script to use instead of a link.")
	}
	name := CompleterName + filepath.Ext(plugin)
	if dir == "" {
		return Link{Path: filepath.Join(filepath.Dir(plugin), name), Target: filepath.Base(plugin)}, nil
	}
	path, err := filepath.Abs(filepath.Join(dir, name))
	return Link{Path: path, Target: plugin}, err
}

// Create makes the link, and reports whether that changed anything. It replaces only a link to a plugin.
func (l Link) Create() (changed bool, err error) {
	if target, _ := os.Readlink(l.Path); target == l.Target {
		return false, nil
	}
	if err = removeLink(l.Path); err == nil || errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(l.Path), 0o755); err == nil {
			err = os.Symlink(l.Target, l.Path)
		}
	}
	if errors.Is(err, fs.ErrPermission) {
		return false, advice.On(err).Try("Name a directory on PATH that you may write to, with --dir.")
	}
	return err == nil, err
}

// IsFound reports whether kubectl will find the link, rather than nothing or another completer.
func (l Link) IsFound() bool {
	found, err := exec.LookPath(CompleterName)
	return err == nil && isSameFile(found, l.Path)
}

// RemoveLinks removes the completer's links from a directory, or from all on PATH if it is empty, and returns them.
func RemoveLinks(dir string) (removed []string, err error) {
	dirs := []string{dir}
	if dir == "" {
		dirs = slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	}
	for _, dir := range dirs {
		for _, name := range []string{CompleterName, CompleterName + ".exe"} {
			path := filepath.Join(dir, name)
			if _, absent := os.Lstat(path); absent != nil {
				continue
			}
			if err := removeLink(path); err != nil {
				return removed, err
			}
			removed = append(removed, path)
		}
	}
	return removed, nil
}

func removeLink(path string) error {
	if _, err := os.Lstat(path); err != nil {
		return err
	}
	if target, _ := os.Readlink(path); !hasName(target, PluginName) {
		return advice.Errorf("%s is not a link to %s", path, PluginName).Try("Remove it yourself if you no longer need it.")
	}
	return os.Remove(path)
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
