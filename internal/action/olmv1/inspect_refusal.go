package olmv1

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	ocv1 "github.com/operator-framework/operator-controller/api/v1"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// mostImages bounds the bundle images that are fetched in search of a version that would work.
const mostImages = 30

// refuse explains why a release will not do, and what would instead.
// The installed bundle is the zero Entry on a first install.
func (i *inspector) refuse(ctx context.Context, s shelf, refused *inspection, extension *ocv1.ClusterExtension, filter graph.Filter, installed graph.Entry) error {
	_, err := i.overrides.Judge(refused.findings)
	failure, _ := errors.AsType[*check.Failure](err)
	failure.Cause = fmt.Errorf("OLM v1 would choose %s, and retry it for ever", refused.Name)
	explained := advice.On(failure)
	ruledOutFor := func(codes ...check.Code) bool {
		return slices.ContainsFunc(failure.Findings, func(f check.Finding) bool { return slices.Contains(codes, f.Code) })
	}
	// These lie with the cluster, and their findings say what to do.
	if ruledOutFor(check.CodeClash, check.CodeStoredVersion, check.CodeSelector) {
		return explained
	}
	switch working, exhaustive := i.newestWorking(ctx, s, extension, filter, installed, refused.Name); {
	case working != nil:
		return explained.Try(fmt.Sprintf("The newest version that would work is %s: give --version %s", working.Version, graph.Exactly(working.Version)))
	case !exhaustive:
		explained.Detail("none of the versions that could be examined would work")
	case installed.Name != "":
		explained.Detail("no newer version works with OLM v1")
	default:
		explained.Detail("no version" + inChannels(filter) + " works with OLM v1")
	}
	if ruledOutFor(check.CodeServedAPI) {
		return explained
	}
	return explained.Try("This needs OLM v0.", installUnderV0(s.pkg, filter))
}

// installUnderV0 carries over as much of the request as OLM v0 can express.
func installUnderV0(pkg string, filter graph.Filter) string {
	words := []string{"olmv0", "install", pkg}
	if len(filter.Channels) == 1 {
		words = append(words, "--channel", filter.Channels[0])
	}
	if filter.Range.IsPin() {
		words = append(words, "--version", strings.TrimLeft(filter.Range.String(), "= "))
	}
	return advice.Plugin(words...)
}

// newestWorking also reports whether it has looked at every version.
func (i *inspector) newestWorking(ctx context.Context, s shelf, extension *ocv1.ClusterExtension, filter graph.Filter, installed graph.Entry, refused ...string) (working *graph.Entry, exhaustive bool) {
	fetched := 0
	for _, entry := range s.newestFirst(graph.Filter{Channels: filter.Channels}) {
		if installed.Name != "" && entry.Version.LTE(installed.Version) {
			break
		}
		filter.Range = graph.Exactly(entry.Version)
		way, err := s.way(filter, installed, refused...)
		if err != nil {
			continue
		}
		chosen := way[len(way)-1]
		found, err := i.inspect(ctx, chosen, extension)
		if err != nil || fetched == mostImages {
			return nil, false
		}
		if !i.rulesOut(found) {
			return &chosen.Entry, true
		}
		if found.manifests != nil {
			fetched++
		}
	}
	return nil, true
}
