// Package olmv0 turns requests about OLM v0 operators into plans and answers.
// Planning only reads the cluster, and nothing here prints.
//
// A file is named after the command that it serves: install, upgrade, approve,
// uninstall, list, graph, wait, debug, repair (debug --fix), catalog or operand.
// Start at the file of that bare name, or at its Plan function. The others are shared:
//
//   - read: what a namespace has, and the errors for what it lacks.
//   - session: the live view of a namespace that a plan's steps share, and their writes to it.
//   - mover: takes one operator through an InstallPlan, which plansearch finds,
//     review checks and rollout follows until it runs.
//   - policy: holds Subscriptions on Manual approval, and hands them back.
//   - preflight: gathers the facts for the checks, from the catalog and from a waiting plan.
package olmv0
