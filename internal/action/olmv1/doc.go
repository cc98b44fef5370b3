// Package olmv1 turns requests about OLM v1's extensions and catalogs into
// plans and answers. Planning only reads the cluster, and nothing here prints.
//
// A file is named after the command that it serves: install, update (and
// upgrade), uninstall, list, graph, wait, debug, catalog or operands. The others are shared:
//
//   - extension, edit and settings: finding an extension, and changing it.
//   - shelf: a package as its catalogs offer it, and the bundle that OLM will choose.
//   - inspect: checks a bundle against the cluster, and explains a refusal.
//   - installer: the generated ServiceAccount and its roles.
//   - bystanders: the operators of OLM v0 that share a CRD.
//   - rollout: follows an extension until it runs.
//   - api: what the served ClusterExtension API accepts.
package olmv1
