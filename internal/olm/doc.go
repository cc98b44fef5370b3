// Package olm reads meaning from OLM's objects: which operator a CSV belongs
// to, what an InstallPlan would change, whom an OperatorGroup serves.
// It is pure, so planning, checking and diagnosis all share it.
//
// For OLM v0, start at [Namespace]; [Traits] describe a bundle, and a [Change] its
// part in an InstallPlan. OLM v1's objects are read in extension.go and catalog.go.
package olm
