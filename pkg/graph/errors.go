package graph

import (
	"fmt"
	"strings"
)

// Subject is the kind of thing that a choice was about.
type Subject string

// The subjects of NotFoundError and AmbiguousError.
const (
	SubjectChannel Subject = "channel"
	SubjectVersion Subject = "version"
)

// NotFoundError says that a package has no such channel or version.
type NotFoundError struct {
	Package string
	// Channel is where a version was sought, or empty for everywhere.
	Channel string
	Subject Subject
	Wanted  string
	// Choices are the channels by name, or the versions from the highest down.
	Choices []string
}

func (e *NotFoundError) Error() string {
	message := fmt.Sprintf("package %q has no %s %q", e.Package, e.Subject, e.Wanted)
	if e.Wanted == "" {
		message = fmt.Sprintf("package %q has no installable %s", e.Package, e.Subject)
	}
	if e.Channel != "" {
		message += fmt.Sprintf(" in channel %q", e.Channel)
	}
	return message
}

// AmbiguousError says that a version is in several channels, or names several bundles.
type AmbiguousError struct {
	Package string
	// Subject is what the Choices are.
	Subject Subject
	Wanted  string
	Choices []string
}

func (e *AmbiguousError) Error() string {
	choices := strings.Join(e.Choices, ", ")
	switch {
	case e.Subject == SubjectVersion:
		return fmt.Sprintf("version %q of package %q names several bundles: %s", e.Wanted, e.Package, choices)
	case e.Wanted == "":
		return fmt.Sprintf("package %q has several channels and no default: %s", e.Package, choices)
	default:
		return fmt.Sprintf("version %q of package %q is in several channels, but not in the default one: %s", e.Wanted, e.Package, choices)
	}
}

// BrokenChannelError says that OLM cannot order a channel's entries.
type BrokenChannelError struct {
	Channel string
	Reason  string
}

func (e *BrokenChannelError) Error() string {
	return fmt.Sprintf("OLM cannot use channel %q: %s", e.Channel, e.Reason)
}

// NoPathError says that OLM's hops from one bundle never arrive at another.
type NoPathError struct {
	Channel  string
	From, To Entry
	// Reachable is the path that OLM takes instead.
	Reachable []Entry
}

func (e *NoPathError) Error() string {
	if e.To.Version.LT(e.From.Version) {
		return fmt.Sprintf("%s is older than %s, and OLM does not downgrade", e.To.Version, e.From.Version)
	}
	previous := e.From
	for _, hop := range e.Reachable {
		if hop.Version.GT(e.To.Version) {
			return fmt.Sprintf("OLM would jump over %s, from %s straight to %s", e.To.Version, previous.Version, hop.Version)
		}
		previous = hop
	}
	message := fmt.Sprintf("no upgrade path leads from %s to %s", e.From.Version, e.To.Version)
	if e.Channel != "" {
		message += fmt.Sprintf(" in channel %q", e.Channel)
	}
	return message
}
