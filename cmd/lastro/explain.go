package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/find"
	"github.com/lastro-ledger/lastro/reconcile/sheet"
	"github.com/lastro-ledger/lastro/schema"
)

// explanation is a story as the command prints it: with its matches by operation, and what --raw adds.
type explanation struct {
	reconcile.Story
	Matches []operationMatch `json:"matches"`
	Raw     []rawDelivery    `json:"raw,omitempty"`
}

// operationMatch is the outside lines to which one operation is matched.
type operationMatch struct {
	Operation ledger.Key     `json:"operation"`
	Subject   schema.Subject `json:"subject"`
	Rule      reconcile.Rule `json:"rule"`
	Lines     []books.Line   `json:"lines"`
}

// rawDelivery has the body twice, because JSON's strings cannot hold bytes that are not UTF-8.
type rawDelivery struct {
	Position schema.Position `json:"position"`
	Headers  schema.Headers  `json:"headers"`
	Text     string          `json:"body,omitempty"`
	Body     []byte          `json:"body_base64"`
}

func (a *app) explainCommand() *cobra.Command {
	var raw bool
	var window uint8
	by := find.Searcher{SystemUser: systemUser()}
	command := &cobra.Command{
		Use:   "explain REF",
		Short: "Tell the whole story of one Pix, order or person",
		Long: `Tell the whole story of a reference: each delivery and duplicate, the rule applied, the postings
and corrections, related refunds and disputes, statement lines, exceptions and decisions.

REF is a provider's id, an end-to-end id, an order reference, a log position, or the id of an
exception or a decision. A CPF or a CNPJ is found in any field. An entry's id or a webhook's is found by reading the whole log.
A search by CPF or CNPJ is logged, as lastro find's is.

--raw prints the bodies exactly as they came, with nothing masked or made safe for a terminal.`,
		Example: "  lastro explain pedido-12345\n  lastro explain 123.456.789-09 --format json\n  lastro explain 1042:7 --raw > body.json",
		RunE: func(command *cobra.Command, args []string) error {
			a.output.ShowCPFs = a.output.ShowCPFs || raw
			return a.withView(command.Context(), viewScope{}, func(w *workspace, view *books.View) error {
				finder := find.New(a.dataDir, w.log, nil)
				finder.Index.Progress = a.progressBar("indexing")
				if explain.IsDocument(args[0]) {
					if err := finder.Trail.Note(by, ledger.InstantOf(time.Now()), find.ByDocument); err != nil {
						return err
					}
				}
				explainer := explain.Explainer{View: view, Log: w.log, Secrets: auditSecrets(w.config), ShowCPFs: a.output.ShowCPFs, Mentioning: finder.Index.Mentioning}
				found, unknown := explainer.Explain(command.Context(), args[0])
				if unknown != nil && !errors.Is(unknown, explain.ErrNotFound) {
					return unknown
				}
				story, err := w.reconciler(window).Story(view, found, math.MaxInt)
				if err != nil || unknown != nil && len(story.Exceptions) == 0 {
					return cmp.Or(err, unknown)
				}
				told := explanation{Story: story, Matches: operationMatches(&story)}
				if raw {
					told.Raw = rawDeliveries(&found)
				}
				switch {
				case a.output.Format == sheet.JSON:
					return printJSON(a, told)
				case raw:
					return a.printRaw(told.Raw)
				default:
					return a.print(viewFacts(view).Report(a.storyTables(&told)...))
				}
			})
		},
	}
	command.Flags().BoolVar(&raw, "raw", false, "print the deliveries' exact bytes; given a position, that delivery's alone")
	windowFlag(command, &window)
	authorFlag(command, &by.Name)
	return command
}

func operationMatches(story *reconcile.Story) []operationMatch {
	all := []operationMatch{}
	for _, operation := range story.Operations {
		for _, match := range story.MatchesOf[operation.Row] {
			all = append(all, operationMatch{operation.Key, match.Subject, match.Rule, match.Lines})
		}
	}
	return all
}

func rawDeliveries(story *explain.Story) (all []rawDelivery) {
	for _, operation := range story.Operations {
		for _, d := range operation.Deliveries {
			raw := rawDelivery{Position: d.Position, Headers: d.Headers, Body: d.Body}
			if utf8.Valid(d.Body) {
				raw.Text = string(d.Body)
			}
			all = append(all, raw)
		}
	}
	if asked := slices.IndexFunc(all, func(d rawDelivery) bool { return d.Position.String() == story.Reference }); asked >= 0 {
		return all[asked : asked+1]
	}
	return all
}

// printRaw keeps stdout to the bodies and a line break between two, so that one body can be saved or hashed as it is.
func (a *app) printRaw(deliveries []rawDelivery) error {
	if deliveries == nil {
		fmt.Fprintln(a.stderr, "No delivery is part of this story.")
	}
	for i, delivery := range deliveries {
		fmt.Fprintln(a.stderr, "# position", delivery.Position)
		for header := range strings.Lines(string(delivery.Headers)) {
			fmt.Fprintln(a.stderr, "#", ledger.Printable(strings.TrimSpace(header)))
		}
		if _, err := a.stdout.Write(delivery.Body); err != nil {
			return err
		}
		if i < len(deliveries)-1 {
			fmt.Fprintln(a.stdout)
		} else {
			fmt.Fprintln(a.stderr)
		}
	}
	return nil
}
