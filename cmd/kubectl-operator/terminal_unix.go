//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// leaveTerminal keeps the programs that this one starts from opening /dev/tty.
func leaveTerminal() {
	// The leader of a session would hang up its terminal for everyone.
	if session, err := unix.Getsid(0); err != nil || session == os.Getpid() {
		return
	}
	if _, err := unix.Setsid(); err == nil {
		return
	}
	// The leader of a process group may not start a session.
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = unix.IoctlSetInt(int(terminal.Fd()), unix.TIOCNOTTY, 0)
		_ = terminal.Close()
	}
}
