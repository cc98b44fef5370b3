package catalog

import (
	"errors"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// ExplainChoice adds to an error of Select what could have been typed instead.
func ExplainChoice(err error, pkg graph.Package, selector graph.Selector) *advice.Error {
	explained := advice.On(err)
	if ambiguous, ok := errors.AsType[*graph.AmbiguousError](err); ok && ambiguous.Subject == graph.SubjectChannel {
		return explained.Try("Choose one with --channel.")
	} else if ok {
		return explained.Try("Give the whole version, or the bundle's name.")
	}
	missing, ok := errors.AsType[*graph.NotFoundError](err)
	if !ok {
		return explained.Try("Choose another channel with --channel, and tell the catalog's publisher.")
	}
	explained.Detail(advice.DidYouMean(missing.Wanted, missing.Choices), advice.List(string(missing.Subject)+"s", missing.Choices))
	if missing.Subject == graph.SubjectVersion {
		explained.Detail(advice.List("channels that have it", ChannelsWith(pkg, selector)))
	}
	return explained
}

// ChannelsWith names the channels that can install a selected bundle, the default one first.
func ChannelsWith(pkg graph.Package, selector graph.Selector) []string {
	var names []string
	for _, channel := range pkg.PreferredChannels() {
		if slices.ContainsFunc(channel.Entries, func(e graph.Entry) bool { return !e.Barred && selector.Matches(e) }) {
			names = append(names, channel.Name)
		}
	}
	return names
}
