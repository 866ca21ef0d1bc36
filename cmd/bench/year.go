package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/lastro-ledger/lastro/fixtures/simulator"
	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector"
	"github.com/lastro-ledger/lastro/projector/audit"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/decide"
	"github.com/lastro-ledger/lastro/reconcile/importing"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/providers"
)

var benchAuthor = decide.By{Author: "bench", Reason: "to measure"}

// deliverSingly gives the folder the log that its history would leave, coming one delivery at a time.
// A sync for each would take hours, so the frames go in as a restore's do.
func (f *folder) deliverSingly(ctx context.Context) {
	restoration := must(eventlog.BeginRestore(ctx, eventlog.Options{DataDir: f.dir}))
	defer func() { stopOn(restoration.Close()) }()
	stopOn(restoration.SetAside(ctx, false, 0))
	var end uint64
	for range simulator.Start(f.history, simulator.Observer{}).Deliveries() {
		end++
	}
	first := sellersContracts(f.history)
	stopOn(restoration.Fill(ctx, end+uint64(len(first)), func(yield func(schema.Message, error) bool) {
		var sequence uint64
		put := func(record schema.Record) bool {
			sequence++
			return yield(schema.Message{Sequence: sequence, Data: schema.EncodeFrame(record.At, []schema.Record{record}), Decision: record.Kind.IsDecision()}, nil)
		}
		if slices.ContainsFunc(first, func(record schema.Record) bool { return !put(record) }) {
			return
		}
		secrets := secretsOf(f.history)
		for delivery := range deliveries(f.history, &f.want) {
			if !put(received(delivery, secrets[delivery.Secret])) {
				return
			}
		}
	}))
	must(restoration.Finish(ctx))
}

func secretsOf(history simulator.Options) map[string]schema.Secret {
	secrets := map[string]schema.Secret{}
	for _, source := range history.Sources() {
		for _, key := range source.Secrets {
			secrets[key] = schema.NewSecret(key)
		}
	}
	return secrets
}

// received is a delivery as ingest would have stored it.
func received(delivery simulator.Delivery, secret schema.Secret) schema.Record {
	provider, _ := providers.Named(delivery.Provider) // the simulator's are all known
	kept := headersOf(provider.(schema.Signer), delivery.Header(delivery.Arrival).Get)
	return schema.Record{
		Kind: schema.KindDelivery, At: ledger.InstantOf(delivery.Arrival), Source: delivery.Source, Provider: delivery.Provider,
		Environment: ledger.Production, SecretID: secret.ID(), Headers: kept, Body: delivery.Body,
	}
}

// headersOf picks out a provider's own from a request's.
func headersOf(signer schema.Signer, get func(name string) string) (kept schema.Headers) {
	for _, name := range signer.HeaderNames() {
		name = signer.HeaderPrefix() + name
		if value := get(name); value != "" {
			kept = kept.With(name, value)
		}
	}
	return kept
}

// sellersContracts say, before any delivery, that all but the first wallet of each of a marketplace's sources is a seller's.
func sellersContracts(history simulator.Options) (records []schema.Record) {
	start, _ := history.Period()
	add := func(kind schema.Kind, decision schema.Decision) {
		decision.Reason = benchAuthor.Reason
		records = append(records, must(decision.Record(kind, schema.NewID(), benchAuthor.Author, ledger.InstantOf(start))))
	}
	for _, source := range history.Sources()[len(simulator.Sources()):] {
		add(schema.KindWallet, schema.Decision{WalletSetting: &schema.WalletSetting{
			Wallet: ledger.Wallet{Source: source.Name, Environment: ledger.Production}, Owner: ledger.Seller, Except: source.Wallets[:1],
		}})
		add(schema.KindTransfers, schema.Decision{Transfers: &schema.TransferAccount{Against: ledger.Commission}})
	}
	return records
}

// deciding lends the service that the commands use, for decisions too many to start a command for each.
func deciding(ctx context.Context, dir string, use func(*decide.Service, *eventlog.Log)) {
	log := must(eventlog.Open(ctx, eventlog.Options{DataDir: dir}))
	books := projector.New(projector.Options{Dir: filepath.Join(dir, "books"), Log: log, Logger: slog.Default()})
	defer func() { stopOn(errors.Join(books.Close(), log.Close())) }()
	signer := audit.Signer{Log: log, Keys: audit.Keys(filepath.Join(dir, "keys")), View: books.View}
	use(&decide.Service{Reconciler: &reconcile.Reconciler{Books: books}, Log: log, Checkpoint: signer.Checkpoint}, log)
}

// work does a year's finance on a ledger of deliveries, and leaves every balance as it was:
// names for sellers, corrections that are taken back, every statement and order, and each close but the last month's.
func (f *folder) work(ctx context.Context) {
	p, sellers := f.writePapers(), f.history.Sellers()
	defer os.RemoveAll(f.files())
	stopOn(os.Rename(p.Statements[0].Path, filepath.Join(f.dir, statementFile)))
	p.Statements[0].Path = filepath.Join(f.dir, statementFile)
	deciding(ctx, f.dir, func(decisions *decide.Service, _ *eventlog.Log) {
		start, _ := f.history.Period()
		for i, seller := range sellers[:len(sellers)*2/5] {
			wallet := walletOf(seller.Wallet)
			must(decisions.SetWallet(ctx, benchAuthor, schema.WalletSetting{Wallet: wallet, Label: seller.Name}))
			if i%4 == 0 {
				mistake := must(decisions.Correct(ctx, benchAuthor, reconcile.Correction{Wallet: wallet, Amount: 1, At: ledger.InstantOf(start.AddDate(0, i%12, 1))}))
				must(decisions.Undo(ctx, benchAuthor, decide.Undoing{ID: mistake.ID}))
			}
		}
		importer := importing.New(decisions)
		var imports []importing.Import
		stopOn(decisions.Reconciler.WithView(ctx, func(view *books.View) error {
			for _, file := range p.Statements {
				imports = append(imports, must(importer.Read(view, benchAuthor, importing.Files{
					Subject: schema.WalletStatement, Wallet: walletOf(file.Wallet), Forget: true,
					Files: []importing.File{{Name: file.Path, Data: func() ([]byte, error) { return os.ReadFile(file.Path) }}},
				}))...)
			}
			return nil
		}))
		must(importer.ImportAll(ctx, benchAuthor, imports))
	})
	commands := slices.Concat(f.feeSchedules(), p.otherImports())
	for month := f.history.Start; month.Format("2006-01") < lastMonth; month = month.AddDate(0, 1, 0) {
		commands = append(commands, []string{"close", month.Format("2006-01"), "--reason", benchAuthor.Reason})
	}
	f.record(ctx, commands)
}

func walletOf(w simulator.Wallet) ledger.Wallet {
	return ledger.Wallet{Source: w.Source, Environment: ledger.Environment(w.Environment), Name: w.Name}
}
