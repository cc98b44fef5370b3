package diagnose

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

// stagedSnapshots returns a file for each fault of the rules' tables.
func stagedSnapshots() (files [][]byte) {
	for _, staged := range faults {
		w := newWorld()
		staged.stage(w)
		text, _ := Encode(w.Snapshot)
		files = append(files, text)
	}
	for _, staged := range v1Faults {
		w := newV1World()
		staged.stage(w)
		files = append(files, w.file())
	}
	return files
}

// examineAnyhow does with a file all that debug --from can, and reports whether it was a snapshot.
func examineAnyhow(t *testing.T, text []byte) bool {
	t.Helper()
	snapshot, err := Decode(text)
	if err != nil {
		return false
	}
	narrowed := snapshot.Narrow("team")
	if snapshot.V1 != nil {
		narrowed = snapshot.Around(snapshot.V1.Extensions)
	}
	for _, finding := range slices.Concat(Examine(snapshot).Findings, Examine(narrowed, "app").Findings) {
		if finding.Code == "" || finding.Severity == "" || finding.Summary == "" {
			t.Errorf("half a finding, %+v, from %s", finding, text)
		}
	}
	return true
}

func FuzzSnapshot(f *testing.F) {
	for _, text := range stagedSnapshots() {
		f.Add(text)
	}
	const header = `{"format":"kubectl-operator-snapshot","version":1,"taken":"2026-06-01T12:00:00Z",`
	f.Add([]byte(header + `"olmv1":{"extensions":[{}],"catalogs":[{}]},"deployments":[{}],"pods":[{}]}`))
	f.Add([]byte(header + `"new":` + strings.Repeat("[", 20000)))
	f.Fuzz(func(t *testing.T, text []byte) { examineAnyhow(t, text) })
}

// Random bytes seldom stay JSON, so this reaches further: each value in turn becomes null.
func TestSnapshotsWithHoles(t *testing.T) {
	examined, tried := 0, map[string]bool{}
	for _, text := range stagedSnapshots() {
		var root any
		if err := json.Unmarshal(text, &root); err != nil {
			t.Fatal(err)
		}
		var puncture func(path string, node any, set func(any))
		puncture = func(path string, node any, set func(any)) {
			// The files share most of their values.
			key := path + encode(node)
			if tried[key] {
				return
			}
			tried[key] = true
			set(nil)
			if examineAnyhow(t, []byte(encode(root))) {
				examined++
			}
			set(node)
			switch node := node.(type) {
			case map[string]any:
				for _, name := range slices.Sorted(maps.Keys(node)) {
					puncture(path+"."+name, node[name], func(value any) { node[name] = value })
				}
			case []any:
				for i := range node {
					puncture(path+"[]", node[i], func(value any) { node[i] = value })
				}
			}
		}
		puncture("", root, func(value any) { root = value })
	}
	if examined < len(tried)/2 {
		t.Errorf("only %d of %d files reached the rules", examined, len(tried))
	}
}
