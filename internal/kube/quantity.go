package kube

import (
	"regexp"
)

const (
	// mostDigits is far beyond any quantity, and still parses at once.
	mostDigits = 10_000
	// int64Digits is where a quantity turns to arbitrary precision.
	int64Digits = 19
	// An exponent is long from five digits, and can overflow from ten.
	longExponent, overflowingExponent = 5, 10
)

var number = regexp.MustCompile(`^\s*[-+]?([\d.]+)(?:[eE]([-+]?)0*(\d+)|[a-zA-Z]{0,2})\s*$`)

// NumberExcess says what is wrong with a text that would take minutes to parse
// as a quantity, such as 1e-30000000, or returns "". It lets 1e23456 pass, which
// is quick, and may be a commit's hash.
func NumberExcess(text string) string {
	parts := number.FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	switch digits, exponent := len(parts[1]), len(parts[3]); {
	case digits > mostDigits:
		return "too long"
	case exponent < longExponent:
		return ""
	case parts[2] == "-":
		return "too close to zero"
	case digits >= int64Digits || exponent >= overflowingExponent:
		return "too large"
	default:
		return ""
	}
}
