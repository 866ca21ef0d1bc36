package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"syscall"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema/disk"
)

// print writes a command's result in the format asked for.
func (a *app) print(report sheet.Report) error { return sheet.Write(a.stdout, report, a.output) }

// show prints a report, unless making it failed.
func (a *app) show(report sheet.Report, err error) error {
	if err != nil {
		return err
	}
	return a.print(report)
}

// printNote prints text that is kept exactly as it is. Other formats get it among facts.
func (a *app) printNote(text string, facts *sheet.Row) error {
	if a.output.Format != sheet.Terminal {
		return a.print(facts.Report())
	}
	_, err := fmt.Fprint(a.stdout, text)
	return err
}

// printJSON writes a result whose JSON nests more deeply than a report's.
func printJSON[T any](a *app, result T) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	if !a.output.ShowCPFs {
		text = ledger.MaskCPFsInJSON(text)
	}
	out := bufio.NewWriter(a.stdout)
	writeJSONLine(out, text)
	return out.Flush()
}

// writeJSONLine leaves any error for Flush to report. JSON escapes only ASCII's control codes, and a terminal obeys others too.
func writeJSONLine(out *bufio.Writer, text []byte) {
	written := 0
	for i, r := range string(text) {
		if r <= '~' || unicode.IsPrint(r) {
			continue
		}
		_, _ = out.Write(text[written:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
		written = i + utf8.RuneLen(r)
	}
	_, _ = out.Write(text[written:])
	_ = out.WriteByte('\n')
}

// repeatableOutput lets a command start again, and passes on only what it had not yet printed.
type repeatableOutput struct {
	to io.Writer
	// abandoned is set once nobody reads.
	abandoned bool

	printed int
	digest  uint32
	// toRepeat bytes, with that digest, are still to come again.
	toRepeat       int
	repeatedDigest uint32
}

func (o *repeatableOutput) startAgain() {
	o.toRepeat, o.repeatedDigest, o.printed, o.digest = o.printed, o.digest, 0, 0
}

func (o *repeatableOutput) Write(text []byte) (int, error) {
	repeated := min(len(text), o.toRepeat)
	o.digest, o.toRepeat = crc32.Update(o.digest, crc32.IEEETable, text[:repeated]), o.toRepeat-repeated
	if repeated > 0 && o.toRepeat == 0 && o.digest != o.repeatedDigest {
		return 0, errors.New("what was printed came from damaged books, which have been rebuilt; run the command again")
	}
	n, err := o.to.Write(text[repeated:])
	o.digest, o.printed = crc32.Update(o.digest, crc32.IEEETable, text[repeated:][:n]), o.printed+repeated+n
	o.abandoned = errors.Is(err, syscall.EPIPE)
	return repeated + n, err
}

// maskingWriter masks the CPFs in messages and logs, each of which is one write.
type maskingWriter struct {
	to      io.Writer
	options *sheet.Options
}

func (w maskingWriter) Write(text []byte) (int, error) {
	if _, err := io.WriteString(w.to, w.options.Mask(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

func viewFacts(view *books.View) *sheet.Row { return sheet.Facts().Position(view.Position).Zone() }

// progressBar follows a replay on a terminal, and clears itself at the end. Elsewhere it is nil.
func (a *app) progressBar(doing string) projector.Progress {
	if !isTerminal(a.stderr.to) {
		return nil
	}
	var bar *progressbar.ProgressBar
	var shown, drawn uint64
	return func(done, total uint64) {
		if bar == nil || done < shown { // some work makes several passes
			bar = progressbar.NewOptions64(int64(total), progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(doing),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		// Drawing takes a lock and the time, which is too much for each record.
		if shown = done; done == total || done*1000/max(total, 1) != drawn {
			drawn = done * 1000 / max(total, 1)
			_ = bar.Set64(int64(done)) // a bar that cannot be drawn stops nothing
		}
	}
}

// writePrivately makes a file that only its owner can read, and that appears whole or not at all.
func writePrivately(path string, write func(*os.File) error) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return usagef("%s is not an ordinary file, and would be replaced; name another", path)
	}
	return disk.WritePrivately(path, write)
}

func isTerminal[T any](stream T) bool {
	file, isFile := any(stream).(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func isOrdinaryFile(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
