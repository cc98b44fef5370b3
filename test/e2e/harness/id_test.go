package harness

import "testing"

// There are 1,024 IDs of two characters, so mere chance would repeat some.
func TestDrawIDNeverRepeats(t *testing.T) {
	t.Cleanup(drawnIDs.Clear)
	seen := map[string]bool{}
	for range 500 {
		id := drawID(2)
		if seen[id] {
			t.Fatalf("%q was drawn twice", id)
		}
		seen[id] = true
	}
}
