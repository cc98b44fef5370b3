package olmv1

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kubectl-operator/kubectl-operator/internal/advice"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
	"github.com/kubectl-operator/kubectl-operator/internal/olm"
	"github.com/kubectl-operator/kubectl-operator/internal/plan"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// predict finds the bundle that OLM will install, and with it the namespace.
func (in *installation) predict(ctx context.Context) error {
	spec := &in.extension.Spec
	defer func() { spec.Namespace = cmp.Or(spec.Namespace, defaultNamespace(in.request.Package)) }()
	if in.resumed && olm.IsApplied(in.extension) {
		return nil
	}
	filter, err := olm.FilterOf(in.extension)
	if err != nil {
		return err
	}
	if in.extension.Status.Install != nil {
		return in.midUpdate()
	}
	shelf, err := readShelf(ctx, in.catalogd, in.catalogs, in.extension)
	if isUnreadable(ctx, err) {
		return in.proceedBlind(err)
	} else if err != nil {
		return err
	}
	chosen, err := shelf.resolve(filter, graph.Entry{})
	if err == nil {
		in.target, err = in.describe(ctx, chosen)
	}
	if err != nil {
		return err
	}
	suggested, warnings := plan.SuggestedNamespace(in.target.csv)
	if in.suggested = suggested; suggested != nil && spec.Namespace == "" {
		spec.Namespace = suggested.Name
	}
	spec.Namespace = cmp.Or(spec.Namespace, defaultNamespace(in.request.Package))
	if err := in.complete(ctx, in.target, in.extension); err != nil {
		return err
	}
	in.target.findings = append(in.target.findings, in.target.storedVersions()...)
	shown, err := in.overrides.Judge(in.target.findings)
	if err != nil {
		return in.refuse(ctx, shelf, in.target, in.extension, filter, graph.Entry{})
	}
	if in.resumed {
		// OLM also reports no bundle when it merely cannot read its own record.
		crds, err := typesOf(ctx, in.cluster, in.extension.Name)
		if err != nil {
			return err
		}
		if len(in.target.drops(crds)) > 0 {
			return in.midUpdate()
		}
	}
	in.plan.Note(slices.Concat(warnings, shown, chosen.deprecations(filter), chosen.unknownChannels(filter))...)
	if !filter.Range.IsPin() {
		note := check.Notef(check.CodeVersion, "OLM will try later versions by itself, without the plugin's checks")
		note.Fix = advice.Do(fmt.Sprintf("To stay at this one until you upgrade, add --version %s", graph.Exactly(chosen.Version)))
		in.plan.Note(note)
	}
	return nil
}

func (in *installation) midUpdate() error {
	return advice.Errorf("extension %q has been installed before, and is in the middle of an update", in.extension.Name).
		Try("Finish that.", advice.Plugin("olmv1", "upgrade", in.extension.Name))
}

func (in *installation) proceedBlind(why error) error {
	if in.api.needsAccount && in.request.ServiceAccount == "" && !in.resumed {
		return underivable(in.request.Package, why)
	}
	in.plan.Note(check.NotRun(why.Error(), check.CodeVersion, check.CodeDependencies, check.CodeInstallMode, check.CodeClash)...)
	return nil
}
