package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	megabyte = 1_000_000
	gigabyte = 1000 * megabyte
)

// result is how a figure stands against its target. It is empty if there is none.
type result string

const (
	met     result = "met"
	missed  result = "**missed**"
	skipped result = "skipped"
	failed  result = "**failed**"
)

func judge(good bool) result {
	if good {
		return met
	}
	return missed
}

type row struct {
	work, figure, beside, ratio, target string
	result                              result
}

// rateRow wants a rate of that many times a peer's.
func rateRow(work string, rate float64, peer string, peerRate, times float64) row {
	r := row{work: work, figure: number(int(rate)) + "/s"}
	return r.against(peer, number(int(peerRate))+"/s", rate/peerRate, times, peerRate == 0)
}

// timeRow wants the work done that many times as fast as `ledger bal`.
func timeRow(work string, took, peer time.Duration, times float64) row {
	r := row{work: work, figure: duration(took)}
	return r.against("`ledger bal`", duration(peer), peer.Seconds()/took.Seconds(), times, peer == 0)
}

// against sets no target if wanted is zero.
func (r row) against(peer, figure string, ratio, wanted float64, absent bool) row {
	r.beside, r.target, r.result = peer, fmt.Sprintf("%g× or more", wanted), skipped
	if !absent {
		r.beside, r.ratio, r.result = peer+", "+figure, fmt.Sprintf("%.2f×", ratio), judge(ratio >= wanted)
	}
	if wanted == 0 {
		r.target, r.result = "", ""
	}
	return r
}

// growthRow wants the work to take at most that many times what it took on a million.
func growthRow(work string, took, atBase time.Duration, times float64) row {
	growth := took.Seconds() / atBase.Seconds()
	return row{
		work: work, figure: fmt.Sprintf("%s, %.1f times as long", duration(took), growth), beside: "a million, " + duration(atBase),
		target: fmt.Sprintf("%.3g times or less", times), result: judge(growth <= times),
	}
}

// memoryRow has no target if the limit is zero.
func memoryRow(work string, used usage, limit int64) row {
	r := row{work: work + ": peak memory", figure: size(used.PeakBytes)}
	if limit > 0 {
		r.target, r.result = "under "+size(limit), judge(used.PeakBytes < limit)
	}
	return r
}

// report is what a run prints.
type report struct {
	heading string
	rows    []row
	// surveys are the tables of work that has no target.
	surveys []string
	notes   []string
}

func (r *report) note(format string, args ...any) {
	r.notes = append(r.notes, "- "+fmt.Sprintf(format, args...)+"\n")
}

func (r *report) markdown() string {
	targets := [][]string{{"Work", "Lastro", "Beside", "Times as fast", "Target", "Result"}}
	for _, row := range r.rows {
		targets = append(targets, []string{row.work, row.figure, row.beside, row.ratio, row.target, string(row.result)})
	}
	return r.heading + "\n\n" + table(targets) + strings.Join(r.surveys, "") + strings.Join(r.notes, "")
}

// table is empty if there is only a header.
func table(lines [][]string) string {
	if len(lines) < 2 {
		return ""
	}
	var text strings.Builder
	for i, cells := range lines {
		text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	return text.String() + "\n"
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func size(bytes int64) string { return number(int(bytes/megabyte)) + " MB" }

func duration(d time.Duration) string {
	switch {
	case d >= time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	case d >= time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1e3)
	default:
		return fmt.Sprintf("%.0f µs", d.Seconds()*1e6)
	}
}

// hardware describes the machine, and the file system that dir is on.
func hardware(ctx context.Context, dir string) string {
	processor := cmp.Or(findIn("/proc/cpuinfo", `model name\s*: (.+)`), runtime.GOARCH)
	kilobytes, _ := strconv.Atoi(findIn("/proc/meminfo", `MemTotal: *(\d+)`))
	kernel, _ := output(exec.CommandContext(ctx, "uname", "-sr"))
	disk, _ := output(exec.CommandContext(ctx, "findmnt", "--noheadings", "--first-only", "--output=FSTYPE", "--target", dir))
	if disk == "tmpfs" {
		disk += " (**in memory, where a sync is free: set TMPDIR**)"
	}
	return fmt.Sprintf("%d cores (%s), %d GiB of memory, %s, %s, %s",
		runtime.NumCPU(), processor, kilobytes>>20, disk, kernel, runtime.Version())
}
