package check

// Codes of findings that only inform or warn, under either version of OLM.
const (
	CodeDeprecated Code = "deprecated"
	CodeCatalog    Code = "catalog"
	CodeNamespace  Code = "namespace"
	CodeVersion    Code = "version"
	CodeOperands   Code = "operands"
	CodeRemoval    Code = "removal"
)
