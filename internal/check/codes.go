package check

// Code names a kind of finding. Codes are stable, since scripts match on them.
type Code string

// The preflight checks.
const (
	CodeInstallMode    Code = "install-mode"
	CodeNativeAPI      Code = "native-api"
	CodeMinKubeVersion Code = "min-kube-version"
	CodeDependencies   Code = "dependencies"
	CodeClash          Code = "clash"
	CodeServedAPI      Code = "served-api"
	CodeStoredVersion  Code = "crd-stored-version"
	CodeSchema         Code = "crd-schema"
	CodeSelector       Code = "deployment-selector"
	CodeUpgradeable    Code = "upgradeable"
	CodeRBAC           Code = "rbac"
	CodeUnsupported    Code = "unsupported"
)

// Preflight lists the checks that --skip-preflight can name.
func Preflight() []Code {
	return []Code{
		CodeInstallMode, CodeNativeAPI, CodeMinKubeVersion, CodeDependencies, CodeClash, CodeServedAPI,
		CodeStoredVersion, CodeSchema, CodeSelector, CodeUpgradeable, CodeRBAC, CodeUnsupported,
	}
}

// Codes of findings that only inform or warn, under either version of OLM.
const (
	CodeDeprecated Code = "deprecated"
	CodeCatalog    Code = "catalog"
	CodeNamespace  Code = "namespace"
	CodeVersion    Code = "version"
	CodeOperands   Code = "operands"
	CodeRemoval    Code = "removal"
)
