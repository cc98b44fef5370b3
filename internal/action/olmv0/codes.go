package olmv0

import "github.com/kubectl-operator/kubectl-operator/internal/check"

// Codes of findings that only inform or warn.
const (
	codeInstallPlan check.Code = "install-plan"
	codeAlsoMoves   check.Code = "also-moves"
	codeApproval    check.Code = "approval"
	codeDeprecated  check.Code = "deprecated"
	codeCatalog     check.Code = "catalog"
	codeNamespace   check.Code = "namespace"
	codeVersion     check.Code = "version"
	codeOperands    check.Code = "operands"
	codeRemoval     check.Code = "removal"
)
