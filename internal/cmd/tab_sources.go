package cmd

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubectl-operator/kubectl-operator/internal/action/complete"
	"github.com/kubectl-operator/kubectl-operator/internal/check"
)

// sources says what completes each argument and flag. A key that starts with a command wins over the bare name.
type sources map[string]complete.Source

var (
	// files leaves it to the shell.
	files complete.Source
	// nothing is for what only the user knows.
	nothing = complete.Words()

	formats = []string{"json", "yaml", "name", "wide", "jsonpath=", "go-template="}
)

var commonSources = sources{
	"--namespace": complete.Namespaces,
	"--context":   complete.Contexts,
	"--contexts":  complete.Several(complete.Contexts),
	"--cluster":   complete.Clusters,
	"--user":      complete.Users,

	"--skip-preflight": complete.Several(checkNames(check.Preflight())),
	"--output":         complete.Words(formats...),
	"graph --output":   complete.Words(append([]string{"dot", "mermaid"}, formats...)...),

	"--kubeconfig": files, "--cache-dir": files, "--certificate-authority": files, "--client-certificate": files, "--client-key": files,
	"--config-file": files, "--filename": files, "--from-catalog": files, "--dir": files, "debug --from": files, "--save": files,

	"--as": nothing, "--as-group": nothing, "--as-uid": nothing, "--as-user-extra": nothing, "--token": nothing,
	"--server": nothing, "--tls-server-name": nothing, "--proxy-url": nothing,
	"--timeout": nothing, "--request-timeout": nothing, "--cleanup-timeout": nothing,
	"--name": nothing, "--set": nothing, "--steps": nothing, "--priority": nothing,
	"WORDS": nothing, "IMAGE": nothing, "create catalog NAME": nothing,
}

var v0Sources = sources{
	"PACKAGE":                complete.Operators,
	"install PACKAGE":        complete.V0.Packages,
	"describe PACKAGE":       complete.V0.Packages,
	"graph PACKAGE":          complete.V0.Packages,
	"list-available PACKAGE": complete.V0.Packages,
	"get packages PACKAGE":   complete.V0.Packages,
	"approve PACKAGE":        complete.WaitingOperators,
	"debug PACKAGE":          complete.OperatorsAnywhere,
	"create operand PACKAGE": complete.ServingOperators,
	"--also-upgrade":         complete.Several(complete.Operators),

	"--channel":         complete.V0.Channels,
	"upgrade --channel": complete.UpgradeChannels,
	"--version":         complete.V0.Versions,
	"upgrade --version": complete.UpgradeVersions,
	"approve --version": complete.WaitingVersions,
	"graph --from":      complete.V0.Versions,
	"graph --to":        complete.V0.Versions,

	"--catalog":           complete.VisibleCatalogs,
	"catalog list NAME":   complete.CatalogSources,
	"catalog remove NAME": complete.CatalogSources,
	"get catalogs NAME":   complete.CatalogSources,
	"delete catalog NAME": complete.CatalogSources,

	"KIND":           complete.OperandKinds,
	"--with-operand": complete.Several(complete.V0.Kinds),

	"--watch":                       complete.Several(complete.Namespaces),
	"--install-mode":                complete.InstallModes,
	"--delete-operator-group-names": complete.Several(complete.OperatorGroups),
	"--pull-secret":                 complete.Several(complete.Secrets),

	"--icon": files,

	"catalog add NAME": nothing, "--display-name": nothing, "--publisher": nothing, "--description": nothing,
	"--poll-interval": nothing, "--env": nothing,
}

var v1Sources = sources{
	"PACKAGE":                complete.ExtensionsOrPackages,
	"install PACKAGE":        complete.V1.Packages,
	"describe PACKAGE":       complete.V1.Packages,
	"graph PACKAGE":          complete.V1.Packages,
	"list-available PACKAGE": complete.V1.Packages,
	"--package":              complete.V1.Packages,
	"--package-name":         complete.V1.Packages,

	"get extension NAME":       complete.Extensions,
	"update extension NAME":    complete.Extensions,
	"delete extension NAME":    complete.Extensions,
	"get extension --selector": complete.ExtensionLabels,

	"--channel":                   complete.Several(complete.V1.Channels),
	"--channels":                  complete.Several(complete.V1.Channels),
	"upgrade --channel":           complete.Several(complete.ExtensionChannels),
	"upgrade --channels":          complete.Several(complete.ExtensionChannels),
	"update extension --channel":  complete.Several(complete.ExtensionChannels),
	"update extension --channels": complete.Several(complete.ExtensionChannels),
	"--version":                   complete.V1.Versions,
	"upgrade --version":           complete.UpdateVersions,
	"update extension --version":  complete.UpdateVersions,
	"wait --version":              complete.ExtensionVersions,
	"graph --from":                complete.V1.Versions,
	"graph --to":                  complete.V1.Versions,

	"--catalog":           complete.ClusterCatalogs,
	"get catalog NAME":    complete.ClusterCatalogs,
	"update catalog NAME": complete.ClusterCatalogs,
	"delete catalog NAME": complete.ClusterCatalogs,
	"--catalog-selector":  complete.CatalogLabels,
	"--selector":          complete.CatalogLabels,

	"KIND":                 complete.ExtensionKinds,
	"--service-account":    complete.ServiceAccounts,
	"--watch-namespace":    complete.Namespaces,
	"--catalogd-namespace": complete.Namespaces,

	"install extension NAME": nothing, "--labels": nothing, "--image": nothing, "--source-poll-interval-minutes": nothing,
}

func checkNames(codes []check.Code) complete.Source {
	return complete.Words(strings.Split("all,"+check.Overrides(codes).String(), ",")...)
}

// sourceFor returns what completes an argument or a flag of a command, and whether that was decided.
func sourceFor(cmd *cobra.Command, name string) (source complete.Source, decided bool) {
	path, isV1 := pathOf(cmd)
	own := v0Sources
	if isV1 {
		own = v1Sources
	}
	for _, key := range []string{path + " " + name, name} {
		for _, table := range []sources{own, commonSources} {
			if source, found := table[key]; found {
				return source, true
			}
		}
	}
	return nothing, false
}

// flagSource is sourceFor, but knows the flags whose type lists their values.
func flagSource(cmd *cobra.Command, flag *pflag.Flag) (source complete.Source, decided bool) {
	source, decided = sourceFor(cmd, "--"+flag.Name)
	switch kind := flag.Value.Type(); {
	case decided:
		return source, true
	case kind == "bool":
		return complete.Words("true", "false"), true
	case strings.Contains(kind, "|"):
		return complete.Words(strings.Split(kind, "|")...), true
	default:
		return source, false
	}
}
