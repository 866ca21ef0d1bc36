package console

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile"
	"github.com/lastro-ledger/lastro/reconcile/text"
	"github.com/lastro-ledger/lastro/schema"
)

func (c *Console) storyRoutes() []route {
	return []route{
		reads("/operation", "story", c.operation).as("getOperation", "One operation and those related to it",
			required(textParam("source", ""), textParam("kind", "")), idParam, environmentParam(""), textParam("scope", "As an operation's key gives it")),
		// A POST, so that no link, preview or crawler can show personal data.
		newRoute(http.MethodPost, "/delivery", "delivery", false, c.delivery).
			as("showDelivery", "A delivery exactly as received, with CPFs unmasked. Any role may ask, and the server logs who did",
				required(textParam("position", "")), textParam("operation", "Of a delivery with several, the id of the one to tell of")),
	}
}

// mostTold bounds a story, since a shop may give all its payments one reference.
const mostTold = 20

func (c *Console) explainer(r *request) explain.Explainer {
	return explain.Explainer{View: r.view, Log: c.Decisions.Log, Secrets: c.Secrets(), Most: mostTold}
}

func (c *Console) operation(r *request) (reconcile.Story, error) {
	told, err := c.explainer(r).ExplainOperation(r.ctx, ledger.Key{
		Source: r.text("source"), Environment: r.environment("", r.text("source")),
		Kind: ledger.Kind(r.text("kind")), ID: r.text("id"), Scope: r.text("scope"),
	})
	if errors.Is(err, explain.ErrNotFound) {
		err = refuse(http.StatusNotFound, text.NoSuchOperation)
	}
	if err != nil {
		return reconcile.Story{}, err
	}
	return c.reconciler.Story(r.view, told, pageSize)
}

// rawDelivery is a delivery with nothing masked. Only body_base64 is exact where the body is not UTF-8.
type rawDelivery struct {
	explain.Delivery
	Operation ledger.Key     `json:"operation"`
	Headers   schema.Headers `json:"headers"`
	Text      string         `json:"body"`
	Bytes     []byte         `json:"body_base64"`
}

// Title is its provider's name as people write it.
func (d rawDelivery) Title() ledger.Words { return providerTitle(d.Provider) }

func (c *Console) delivery(r *request) (rawDelivery, error) {
	position := parsed[schema.Position](&r.input, "position")
	told, err := c.explainer(r).Explain(r.ctx, cmp.Or(r.text("operation"), position.String()))
	for _, operation := range told.Operations {
		for _, d := range operation.Deliveries {
			if asked := r.text("operation"); d.Position == position && (asked == "" || asked == operation.ID || asked == operation.Qualified()) {
				c.Logger.Info("showed a raw delivery", "to", r.Who.Name, "position", position)
				return rawDelivery{d, operation.Key, d.Headers, strings.ToValidUTF8(string(d.Body), "\uFFFD"), d.Body}, nil
			}
		}
	}
	if err == nil || errors.Is(err, explain.ErrNotFound) {
		err = refuse(http.StatusNotFound, text.NoSuchDelivery)
	}
	return rawDelivery{}, err
}
