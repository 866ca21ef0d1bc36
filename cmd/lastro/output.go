package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// print writes a command's result in the format asked for.
func (a *app) print(report sheet.Report) error { return sheet.Write(a.stdout, report, a.output) }

// printJSON writes a result whose JSON nests more deeply than a report's.
func printJSON[T any](a *app, result T) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	if !a.output.ShowCPFs {
		text = ledger.MaskCPFsInJSON(text)
	}
	// JSON escapes only ASCII's control codes, and a terminal obeys others too.
	out := bufio.NewWriter(a.stdout)
	for _, r := range string(text) + "\n" {
		if r == '\n' || unicode.IsPrint(r) {
			_, _ = out.WriteRune(r) // Flush reports it
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(out, `\u%04x`, unit)
		}
	}
	return out.Flush()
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

func zoneFact() sheet.Fact { return sheet.Fact{Key: "time_zone", Value: sheet.Text(ledger.ZoneName)} }

func positionFact(view *books.View) sheet.Fact {
	return sheet.Fact{Key: "position", Value: sheet.Text(view.Position.String())}
}
