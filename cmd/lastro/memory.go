package main

import "runtime/debug"

// collectLazily is for work that makes much garbage and keeps little, and so would collect it all the time.
// The heap may grow to five times what is live, while that is under the limit. It returns what undoes this.
func collectLazily(limit int64) (undo func()) {
	percent, before := debug.SetGCPercent(400), debug.SetMemoryLimit(limit)
	return func() {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(before)
	}
}
