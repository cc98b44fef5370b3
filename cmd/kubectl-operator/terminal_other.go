//go:build !unix

package main

// leaveTerminal has nothing to do where there is no /dev/tty.
func leaveTerminal() {}
