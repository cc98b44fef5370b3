package diagnose

import (
	"cmp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-operator/kubectl-operator/internal/olm"
)

func (o Offer) catalog() types.NamespacedName {
	return types.NamespacedName{Namespace: o.CatalogNamespace, Name: o.Catalog}
}

// offerTo returns a Subscription's package as its catalog lists it, or nothing.
func (s *Snapshot) offerTo(subscription *v1alpha1.Subscription) Offer {
	return first(s.Offers, func(offer Offer) bool {
		return offer.Package == subscription.Spec.Package && offer.catalog() == olm.CatalogOf(subscription)
	})
}

// channelOf returns the channel that a Subscription follows. It has no name if it is unknown.
func (s *Snapshot) channelOf(subscription *v1alpha1.Subscription) Channel {
	offer := s.offerTo(subscription)
	name := cmp.Or(subscription.Spec.Channel, offer.DefaultChannel)
	return first(offer.Channels, func(channel Channel) bool { return channel.Name == name })
}

// channelsWith names the channels that hold a CSV.
func (o Offer) channelsWith(csv string) []string {
	return mapped(only(o.Channels, func(c Channel) bool { return slices.Contains(c.Entries, csv) }), func(c Channel) string { return c.Name })
}

// isOutOfReach reports whether a Subscription is known to have no way to a CSV.
// One that names no channel may take it from any.
func (s *Snapshot) isOutOfReach(subscription *v1alpha1.Subscription, csv string) bool {
	channel := s.channelOf(subscription)
	if subscription.Spec.Channel == "" {
		return len(channel.Entries) > 0 && len(s.offerTo(subscription).channelsWith(csv)) == 0
	}
	return len(channel.Entries) > 0 && !slices.Contains(channel.Entries, csv)
}

// restsBehindHead reports whether an operator runs, its channel has another head, and OLM has chosen nothing newer.
func (s *Snapshot) restsBehindHead(operator olm.Operator) bool {
	subscription := operator.Subscription()
	head := s.channelOf(subscription).Head
	if csv := operator.CSV(); csv != nil && subscription.Spec.Channel == "" &&
		slices.ContainsFunc(s.offerTo(subscription).Channels, func(c Channel) bool { return c.Head == csv.Name }) {
		return false // Without a channel, OLM may end at the head of any.
	}
	return operator.Running() && subscription.Status.CurrentCSV == operator.CSV().Name && head != "" && head != operator.CSV().Name
}

func (s *Snapshot) catalogsOffering(pkg string) []types.NamespacedName {
	return mapped(only(s.Offers, func(offer Offer) bool { return offer.Package == pkg && s.sees(offer.CatalogNamespace) }), Offer.catalog)
}
