package cmd

import (
	ocv1 "github.com/operator-framework/operator-controller/api/v1"
	"github.com/spf13/cobra"

	"github.com/kubectl-operator/kubectl-operator/internal/action/olmv1"
	"github.com/kubectl-operator/kubectl-operator/internal/kube"
	"github.com/kubectl-operator/kubectl-operator/pkg/graph"
)

// extensionFlags are the flags that install and update an extension alike.
type extensionFlags struct {
	settings   olmv1.Settings
	configFile string
}

func (f *extensionFlags) bind(cmd *cobra.Command) {
	flags, settings := cmd.Flags(), &f.settings
	flags.VarP(parsed(&settings.Version, "range", func(text string) (*graph.Range, error) {
		// An unset shell variable must not lift a limit.
		if text == "" {
			return settings.Version, nil
		}
		within, err := graph.ParseRange(text)
		return &within, err
	}), "version", "v", `Version, or a range such as 1.4.x, ^1.2 or ">=1.2, <2"; "latest" sets no limit`)
	flags.VarP(parsed(&settings.Channels, "channels", func(text string) (*[]string, error) {
		channels, err := olmv1.ParseChannels(text)
		if settings.Channels != nil {
			channels = append(*settings.Channels, channels...)
		}
		return &channels, err
	}), "channels", "c", "Channels to choose from (default: all)")
	hiddenAlias(flags, "channel", "channels")
	flags.VarP(parsed(&settings.Catalogs, "selector", olmv1.ParseCatalogSelector), "catalog-selector", "l", "Labels of the catalogs to choose from (default: all)")
	flags.Var(parsed(&settings.Catalogs, "name", olmv1.CatalogNamed), "catalog", "The one catalog to choose from")
	bindLabels(flags, &settings.Labels)
	flags.Var(choice(&settings.Policy, ocv1.UpgradeConstraintPolicyCatalogProvided, ocv1.UpgradeConstraintPolicySelfCertified),
		"upgrade-constraint-policy", "SelfCertified ignores the catalog's edges, and so allows jumps and downgrades")
	flags.Var(choice(&settings.CRDSafety, ocv1.CRDUpgradeSafetyEnforcementStrict, ocv1.CRDUpgradeSafetyEnforcementNone),
		"crd-upgrade-safety-enforcement", "None turns off OLM's comparison of old and new CRDs")
	flags.Var(parsed(&settings.WatchNamespace, "namespace", func(name string) (*string, error) {
		if name == "" {
			return &name, nil
		}
		return &name, kube.ValidateNamespace(name)
	}), "watch-namespace", "The one namespace for the operator to watch (default: all)")
	flags.StringVar(&f.configFile, "config-file", "", "YAML or JSON `file` with the extension's inline config; - reads standard input")
}

func (f *extensionFlags) read(cmd *cobra.Command, env *env) (settings olmv1.Settings, err error) {
	if err := exclusive(cmd, "catalog", "catalog-selector"); err != nil {
		return settings, err
	}
	settings = f.settings
	settings.Config, err = readConfig(cmd, env, f.configFile, olmv1.ParseConfig)
	return settings, err
}
