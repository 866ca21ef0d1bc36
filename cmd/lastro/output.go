package main

import (
	"encoding/json"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

// print writes a command's result in the format asked for.
func (a *app) print(report sheet.Report) error { return sheet.Write(a.stdout, report, a.output) }

// printJSON writes a result whose JSON nests more deeply than a report's. It masks nothing.
func printJSON[T any](a *app, result T) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

func zoneFact() sheet.Fact { return sheet.Fact{Key: "time_zone", Value: sheet.Text(ledger.ZoneName)} }

func positionFact(view *books.View) sheet.Fact {
	return sheet.Fact{Key: "position", Value: sheet.Text(view.Position.String())}
}
