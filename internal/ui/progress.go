package ui

import (
	"fmt"
	"io"
	"time"
)

const frameTime = 100 * time.Millisecond

// liveStep is the line that a terminal redraws while a step runs.
type liveStep struct {
	description, blocker string
	started              time.Time
	// results wait for the step to end.
	results string
	// paused is set while a prompt has the cursor.
	paused bool
	ended  chan struct{}
}

// Begin starts a step. A pipe gets one line for it, and nothing more.
func (u *UI) Begin(description string) {
	if !u.animated {
		u.Noticef("%s", description)
		return
	}
	step := &liveStep{description: safeLine(description), started: time.Now(), ended: make(chan struct{})}
	u.update(func() { u.live = step })
	go func() {
		frames := time.NewTicker(frameTime)
		defer frames.Stop()
		for {
			select {
			case <-frames.C:
				u.update(func() {})
			case <-step.ended:
				return
			}
		}
	}()
}

// Blocked shows what the running step waits for.
func (u *UI) Blocked(blocker string) {
	u.update(func() {
		if u.live != nil {
			u.live.blocker = safeLine(blocker)
		}
	})
}

// End replaces the live line with the step's outcome.
func (u *UI) End(err error) {
	u.update(func() {
		if u.live == nil {
			return
		}
		mark := u.colour.green("✓")
		if err != nil {
			mark = u.colour.red("✗")
		}
		_, _ = fmt.Fprintf(u.errOut, "%s %s%s\n", mark, u.live.description, u.colour.faint(u.live.elapsed()))
		u.put(u.out, u.live.results)
		close(u.live.ended)
		u.live = nil
	})
}

func (u *UI) update(change func()) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.erase()
	change()
	u.draw()
}

func (u *UI) erase() {
	if u.live != nil && !u.live.paused {
		_, _ = io.WriteString(u.errOut, "\r\x1b[K")
	}
}

func (u *UI) draw() {
	if u.live == nil || u.live.paused {
		return
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	frame := spinner[int(time.Since(u.live.started)/frameTime)%len(spinner)]
	detail := u.live.elapsed()
	if u.live.blocker != "" {
		detail += " · " + u.live.blocker
	}
	// A line that wrapped could not be erased again.
	room := widthOf(u.errOut) - 3
	description := clip(u.live.description, room)
	detail = clip(detail, room-len([]rune(description)))
	_, _ = fmt.Fprintf(u.errOut, "%s %s%s", u.colour.cyan(string(frame)), description, u.colour.faint(detail))
}

func (s *liveStep) elapsed() string {
	if elapsed := time.Since(s.started); elapsed >= time.Second {
		return " " + elapsed.Truncate(time.Second).String()
	}
	return ""
}
