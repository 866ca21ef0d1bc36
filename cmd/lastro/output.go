package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"unicode"
	"unicode/utf16"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// print writes a command's result in the format asked for.
func (a *app) print(report sheet.Report) error { return sheet.Write(a.stdout, report, a.output) }

// printJSON writes a result whose JSON nests more deeply than a report's. It masks nothing.
func printJSON[T any](a *app, result T) error {
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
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

func zoneFact() sheet.Fact { return sheet.Fact{Key: "time_zone", Value: sheet.Text(ledger.ZoneName)} }

func positionFact(view *books.View) sheet.Fact {
	return sheet.Fact{Key: "position", Value: sheet.Text(view.Position.String())}
}
