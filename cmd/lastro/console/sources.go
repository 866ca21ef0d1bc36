package console

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/lastro-ledger/lastro/ingest/quarantine"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema/providers"
)

func (c *Console) sourceRoutes() []route {
	return []route{
		reads("/sources", "sources", c.sources).as("listSources", "Each source's webhook address, where its secrets are kept, and what has been refused"),
		newRoute(http.MethodPost, "/sources/recheck", "", true, c.recheck).
			as("recheckQuarantine", "Book the refused deliveries that the current secrets verify. It is safe to repeat"),
		newRoute(http.MethodPost, "/sources/set-aside", "", true, c.setAside).
			as("setRefusalsAside", "End a source's alarm for deliveries that are not the provider's. They stay in quarantine",
				required(textParam("source", "The source's name"), textParam("through", "The alarm's last: later refusals raise it again"))),
	}
}

// source is one that is configured, or that has delivered.
type source struct {
	books.Source
	Webhook *Webhook            `json:"webhook,omitempty" doc:"Absent if the source is no longer configured"`
	Refused quarantine.Standing `json:"refused"`
	PixOnly bool                `json:"pix_only" doc:"It is a bank account, so its wallet is only its Pix and not its balance"`
}

// Title is its provider's name as people write it.
func (s source) Title() ledger.Words { return providerTitle(s.Provider) }

// Listens reports whether webhooks are expected of it.
func (s source) Listens() bool { return s.Webhook == nil || s.Webhook.URL != "" }

func providerTitle(name string) ledger.Words {
	if provider, err := providers.Named(name); err == nil {
		return provider.Profile().Title
	}
	return ledger.Words{English: name, Portuguese: name}
}

// PixOnly names those among some wallets' sources whose wallets are not their banks' balances.
func (p *page) PixOnly(source string) string {
	return strings.Join(p.console.reconciler.PixOnlySources(p.view, books.Selection{Source: source}), ", ")
}

func (c *Console) listSources(r *request) ([]source, error) {
	webhooks := c.Webhooks()
	var configured []books.Source
	for name := range webhooks {
		configured = append(configured, books.Source{Name: name, Provider: c.reconciler.ProviderOf(name)})
	}
	known, err := r.view.Sources(configured...)
	standings, sources := c.Refusals.Standings(r.ctx, books.LastReceived(known)), make([]source, len(known))
	for i, s := range known {
		sources[i].Source, sources[i].PixOnly = s, c.reconciler.IsPixOnly(r.view, s.Name)
		if webhook, is := webhooks[s.Name]; is {
			sources[i].Webhook, sources[i].Refused = &webhook, standings[s.Name]
		}
	}
	return sources, err
}

type sourceList struct {
	Sources []source `json:"sources"`
}

func (c *Console) sources(r *request) (sourceList, error) {
	sources, err := c.listSources(r)
	return sourceList{sources}, err
}

type rechecked struct {
	quarantine.Outcome
	back string
}

func (r rechecked) next() string { return link(r.back, "recovered", r.Recovered) }

// backFromRefusals is the page that had the button, without the notice of an earlier press.
func (r *request) backFromRefusals() string { return r.console.ownPage(r.values.Get("back")).Path }

func (c *Console) recheck(r *request) (rechecked, error) {
	if err := r.check(); err != nil {
		return rechecked{}, err
	}
	outcome, err := c.Refusals.Recheck(r.ctx)
	c.Logger.Info("the quarantine was checked again", "by", r.Who.Name, "recovered", outcome.Recovered, "remaining", outcome.Remaining)
	return rechecked{outcome, r.backFromRefusals()}, err
}

type setAside struct {
	Source  string         `json:"source"`
	Through ledger.Instant `json:"through"`
	back    string
}

func (s setAside) next() string { return s.back }

func (c *Console) setAside(r *request) (setAside, error) {
	asked := setAside{r.text("source"), r.instant("through", r.text("through")), r.backFromRefusals()}
	if _, configured := c.Sources()[asked.Source]; !configured {
		r.wrong("source", text.BadValue)
	}
	if err := r.check(); err != nil {
		return asked, err
	}
	c.Logger.Warn("refused deliveries were set aside as not the provider's", "by", r.Who.Name, "source", asked.Source, "through", asked.Through)
	return asked, c.Refusals.SetAside(r.ctx, asked.Source, asked.Through)
}

// checklist is what a new source still needs, and what it has.
type checklist struct {
	Source string `json:"source"`
	Steps  []step `json:"steps"`

	Of source `json:"-"`
}

type step struct {
	Name string `json:"step" doc:"address, secret, delivery, opening, fees or statement. A sandbox source has the first three, and one with no webhooks the others"`
	Done bool   `json:"done"`
	Page string `json:"page" doc:"The console's page for it"`
}

// Ticked counts the steps that are done.
func (list checklist) Ticked() int {
	return len(slices.DeleteFunc(slices.Clone(list.Steps), func(s step) bool { return !s.Done }))
}

func (c *Console) checklists(review *reconcile.Review, sources []source) ([]checklist, error) {
	view, lists, environments := review.View, []checklist{}, c.Sources()
	for _, s := range sources {
		if s.Webhook == nil {
			continue
		}
		wallets := books.Selection{Source: s.Name, Environment: cmp.Or(environments[s.Name], ledger.Production)}
		setup, err := review.SetupOf(wallets)
		if err != nil {
			return lists, err
		}
		delivered, own := s.Deliveries > 0, "/sources#"+s.Name
		list := checklist{s.Name, []step{
			{"address", delivered, own},
			{"secret", s.Webhook.SecretsSet && s.Refused.Suspect == 0 && !s.Refused.NotKept, own},
			{"delivery", delivered, link("/items", ledger.Wallet(wallets))},
		}, s}
		if !delivered {
			list.Steps[2].Page = own
		}
		if wallets.Environment == ledger.Production {
			list.Steps = append(list.Steps,
				step{"opening", setup.Opened, link("/adjustments", "form", "opening", c.likelyWallet(view, wallets))},
				step{"fees", setup.Priced, link("/fees", "source", s.Name)},
				step{"statement", setup.Imported, link("/imports", c.likelyWallet(view, wallets))})
		}
		// A secret that goes wrong later has the alarm, and does not bring the list back.
		lasting := list.Steps[2:]
		if s.Webhook.URL == "" {
			list.Steps, lasting = list.Steps[3:], list.Steps[3:]
		}
		if slices.ContainsFunc(lasting, func(s step) bool { return !s.Done }) && !setup.Settled {
			lists = append(lists, list)
		}
	}
	return lists, nil
}

// likelyWallet is the one for a form to start on: the source's default, or its only one. Otherwise it has no name.
func (c *Console) likelyWallet(view *books.View, source books.Selection) ledger.Wallet {
	wallet := ledger.Wallet(source)
	if provider, err := c.reconciler.Provider(view, source.Source); err == nil && provider.DefaultWallet() != "" {
		wallet.Name = provider.DefaultWallet()
	} else if known := view.Wallets(source); len(known) == 1 {
		wallet = known[0]
	}
	return wallet
}

// Number reads a count that a redirect left in the address for a notice, which is not worth failing the page.
func (p *page) Number(name string) int {
	number, _ := strconv.Atoi(p.values.Get(name))
	return number
}
