// Package list has what package slices lacks.
package list

import "slices"

// Only returns the one value that fits, if exactly one does.
func Only[T any](values []T, fits func(T) bool) (value T, found bool) {
	first := slices.IndexFunc(values, fits)
	if first < 0 || slices.ContainsFunc(values[first+1:], fits) {
		return value, false
	}
	return values[first], true
}

// Distinct returns each value once, in the order of its first appearance.
func Distinct[T comparable](values []T) (kept []T) {
	seen := map[T]bool{}
	for _, value := range values {
		if !seen[value] {
			seen[value], kept = true, append(kept, value)
		}
	}
	return kept
}
