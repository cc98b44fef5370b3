package cmd

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/diagnose"
)

// largestSnapshot is far above that of a cluster with a thousand operators.
const largestSnapshot = 256 << 20

func (d *debugger) saveSnapshot(snapshot *diagnose.Snapshot) error {
	if d.save == "" {
		return nil
	}
	text, err := diagnose.Encode(snapshot)
	if err == nil {
		err = os.WriteFile(d.save, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("--save: %w", err)
	}
	d.ui.Noticef("Saved the snapshot to %s.", d.save)
	return nil
}

// replay examines a saved snapshot.
func (d *debugger) replay(cmd *cobra.Command) error {
	text, err := readInput(cmd, d.from, largestSnapshot)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	snapshot, err := diagnose.Decode(text)
	if err != nil {
		return fmt.Errorf("--from %s: %w", d.from, err)
	}
	// The snapshot decides the version of OLM, whichever command was given it.
	examiner := d.v0Examiner(cmd)
	if snapshot.V1 != nil {
		examiner = d.v1Examiner(cmd)
	}
	if snapshot, err = examiner.narrow(snapshot); err != nil {
		return fmt.Errorf("--from %s: %w", d.from, err)
	}
	d.ui.Noticef("The snapshot was taken at %s.", snapshot.Taken.UTC().Format(time.RFC3339))
	return d.conclude(examiner.examine(snapshot), nil)
}
