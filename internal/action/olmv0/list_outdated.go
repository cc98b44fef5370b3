package olmv0

import (
	"context"
	"errors"
	"fmt"

	"github.com/blang/semver/v4"

	"github.com/kubectl-operator/kubectl-operator/internal/catalog"
	"github.com/kubectl-operator/kubectl-operator/internal/chart"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

const codeUpgradePath check.Code = "upgrade-path"

// Outlook is an installed operator, and how far it can go.
type Outlook struct {
	Installed
	// Newest is the version at which OLM's hops end. If Path is nil, it is the channel's head, or empty.
	Newest string `json:"newest"`
	// Path holds the hops to Newest. It is nil, rather than empty, when they cannot be known.
	Path []chart.Stop `json:"path"`
	// Beyond is the highest version above Newest, or nil.
	Beyond *Release `json:"beyond,omitempty"`
	// Unknown says why Path is nil.
	Unknown string `json:"unknown,omitempty"`
}

// Release is a version that an operator's own channel does not lead to.
type Release struct {
	Version string `json:"version"`
	Channel string `json:"channel"`
	// Reachable holds if switching to Channel leads there.
	Reachable bool `json:"reachable"`
}

// ListOutlooks returns what List does, with each operator's upgrades. A catalog
// that cannot be read costs only the outlook of its own operators.
func ListOutlooks(ctx context.Context, cluster *kube.Cluster, namespace string) ([]Outlook, []check.Finding, error) {
	installed, findings, err := List(ctx, cluster, namespace)
	if err != nil {
		return nil, nil, err
	}
	reader := catalog.NewReader(cluster)
	defer reader.Close()
	outlooks := make([]Outlook, len(installed))
	for i, each := range installed {
		outlooks[i].Installed = each
		if err := outlooks[i].read(ctx, reader); err != nil {
			outlooks[i].Unknown = err.Error()
			findings = append(findings, check.NotRun(err.Error(), codeUpgradePath)...)
		}
	}
	return outlooks, findings, context.Cause(ctx)
}

// Entry returns the installed bundle, if its CSV could be read.
func (i Installed) Entry() (graph.Entry, bool) {
	version, err := semver.Parse(i.Version)
	return graph.Entry{Name: i.InstalledCSV, Version: version}, err == nil
}

func (o *Outlook) read(ctx context.Context, reader *catalog.Reader) error {
	from, ok := o.Entry()
	if !ok {
		return fmt.Errorf("no installed version of %s is in sight in namespace %q", o.Package, o.Namespace)
	}
	ref, err := catalog.ParseRef(o.Catalog)
	if err != nil {
		return err
	}
	source, err := reader.Open(ctx, ref, o.Namespace)
	if err != nil {
		return err
	}
	pkg, err := source.Package(o.Package)
	if err != nil {
		return err
	}
	if source.Uncharted == "" {
		return o.chart(pkg.Package, from)
	}
	if _, head, err := source.Select(pkg, o.Channel, graph.Selector{}); err == nil {
		o.Newest = head.Version.String()
	}
	return errors.New(source.Uncharted)
}

func (o *Outlook) chart(pkg graph.Package, from graph.Entry) error {
	hops, err := pkg.Path(o.Channel, from)
	if err != nil {
		return err
	}
	newest, highest := from, from.Version
	for _, newest = range hops {
		if newest.Version.GT(highest) {
			highest = newest.Version
		}
	}
	o.Newest, o.Path = newest.Version.String(), chart.Stops(hops...)
	for _, channel := range pkg.PreferredChannels() {
		// Only heads count: a higher version behind one was withdrawn or renumbered.
		head, err := channel.Head()
		if err != nil || head.Version.LT(highest) {
			continue
		}
		_, err = pkg.PathTo(channel.Name, newest, head)
		release := &Release{Version: head.Version.String(), Channel: channel.Name, Reachable: err == nil}
		if head.Version.GT(highest) || (o.Beyond != nil && !o.Beyond.Reachable && release.Reachable) {
			o.Beyond, highest = release, head.Version
		}
	}
	return nil
}
