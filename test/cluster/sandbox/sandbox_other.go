//go:build !linux

package sandbox

import (
	"os/exec"
	"runtime"
)

// Supported reports why this operating system cannot make a sandbox.
func Supported() error { return unsupportedOS(runtime.GOOS) }

// Start fails: see Supported.
func Start(*exec.Cmd) error { return Supported() }

// Furnish fails: see Supported.
func Furnish() error { return Supported() }

// StartInPod always fails here.
func StartInPod(*exec.Cmd, string, string, string) error { return Supported() }
