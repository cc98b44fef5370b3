// Package version says which build this is.
package version

import (
	"cmp"
	"runtime"
	"runtime/debug"
)

// Release builds set these with -ldflags.
var gitVersion, gitCommit, gitCommitTime, gitTreeState string

// Info identifies a build. Scripts parse its Go syntax, so the names of the
// package, the type and the fields are fixed.
type Info struct {
	GitVersion    string `json:"gitVersion"`
	GitCommit     string `json:"gitCommit"`
	GitCommitTime string `json:"gitCommitTime"`
	GitTreeState  string `json:"gitTreeState"`
	GoVersion     string `json:"goVersion"`
	Compiler      string `json:"compiler"`
	Platform      string `json:"platform"`
}

// Get returns the running build's Info.
func Get() Info {
	const unknown = "unknown"
	var moduleVersion string
	if build, ok := debug.ReadBuildInfo(); ok {
		moduleVersion = build.Main.Version
	}
	return Info{
		GitVersion:    cmp.Or(gitVersion, moduleVersion, unknown),
		GitCommit:     cmp.Or(gitCommit, unknown),
		GitCommitTime: cmp.Or(gitCommitTime, unknown),
		GitTreeState:  cmp.Or(gitTreeState, unknown),
		GoVersion:     runtime.Version(),
		Compiler:      runtime.Compiler,
		Platform:      runtime.GOOS + "/" + runtime.GOARCH,
	}
}
