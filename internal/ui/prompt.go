package ui

import (
	"context"
	"strings"

	"github.com/kubectl-operator/kubectl-operator/internal/plan"
)

// Confirm shows the details and asks a question whose default answer is no.
func (u *UI) Confirm(ctx context.Context, question string, details []string) (bool, error) {
	if !u.interactive {
		return false, plan.ErrNobodyToAsk
	}
	u.pause(true)
	defer u.pause(false)
	var prompt strings.Builder
	for _, detail := range details {
		prompt.WriteString(indent("  ", detail))
	}
	u.write(u.errOut, prompt.String()+u.colour.bold(safeLine(question))+" [y/N] ")

	answered := make(chan string, 1)
	go func() {
		// A closed input reads as an empty answer, which is no.
		answer, _ := u.in.ReadString('\n')
		answered <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case answer := <-answered:
		return answer == "y" || answer == "yes", nil
	case <-ctx.Done():
		u.write(u.errOut, "\n")
		return false, context.Cause(ctx)
	}
}

func (u *UI) pause(paused bool) {
	u.update(func() {
		if u.live != nil {
			u.live.paused = paused
		}
	})
}
