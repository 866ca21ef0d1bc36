// Package faults tests the real binary against failing processes, disks and files, on Linux.
// It holds only tests; docs/faults.md describes them.
package faults
